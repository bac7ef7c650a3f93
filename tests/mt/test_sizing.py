import pytest

from ulimi.mt import plan, sizing
from ulimi.mt.lesson import Lesson
from ulimi.mt.settings import TranslatorSettings
from ulimi.nn import checkpoint
from ulimi.nn.machine import Team, choose_device, using_threads
from ulimi.nn.schedule import State
from ulimi.nn.settings import Budget
from ulimi.text import Pairs


def corpus(count):
    return Lesson([Pairs(["s" * 100] * count, ["t" * 100] * count)], [])


def suited(count, budget, **given):
    return TranslatorSettings.of(sizing.suited(corpus(count), budget, 1e11, 1, given))


def test_a_model_grows_only_with_both_text_and_time():
    short, long = Budget(minutes=2), Budget(minutes=600)
    assert suited(100_000, short).width == suited(2000, long).width < suited(100_000, long).width


def test_a_small_corpus_gets_fewer_pieces_and_more_dropout():
    small, large = (suited(count, Budget(minutes=10)) for count in (2000, 100_000))
    assert small.vocabulary < large.vocabulary
    assert small.dropout > large.dropout


@pytest.mark.parametrize("width", [16, 48, 96, 160, 512])
def test_a_width_given_alone_gets_heads_that_fit(width):
    asked = plan.Asked.of("transformer", None, {"width": str(width), "dropout": "0.37"}, True, Budget())
    chosen = suited(10, asked.budget, **asked.model)
    assert (chosen.width, chosen.dropout) == (width, 0.37)


def test_a_resumed_run_keeps_its_plan_on_other_threads(tmp_path):
    asked, team = plan.Asked.of("transformer", None, {}, True, Budget(minutes=3)), Team(choose_device("cpu"))

    def choose(threads):
        with using_threads(threads):
            return plan.choose(asked, corpus(50_000), asked.budget, team, tmp_path)

    first, other = choose(1), choose(32)
    checkpoint.save(tmp_path / checkpoint.FILE, first, State(), {})
    assert choose(32) == first != other


def test_targets_that_repeat_themselves_are_penalised_less():
    assert 1 < sizing.repetition_penalty([[7, 8, 7, 9]]) < sizing.repetition_penalty([[7, 8, 9], []]) <= 1.3
