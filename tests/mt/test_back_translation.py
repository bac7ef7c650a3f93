import json
import logging
import time
from functools import partial
from itertools import product
from statistics import mean
from unittest.mock import Mock

import pytest

from ulimi import mt, store, text
from ulimi.errors import UlimiError
from ulimi.mt import claims, metrics, spelling, synthesis
from ulimi.mt.ledger import Ledger
from ulimi.mt.lesson import Lesson
from ulimi.mt.settings import LoopSettings
from ulimi.mt.stage import Run
from ulimi.nn.machine import Team, choose_device
from ulimi.nn.settings import Budget
from ulimi.text import Direction, Pairs


@pytest.fixture(scope="module")
def files(tmp_path_factory, make_pairs, write_pairs):
    """The monolingual text also holds every dev and test sentence."""
    folder, pairs = tmp_path_factory.mktemp("mono"), [pair for pair in make_pairs(1500) if len(pair[0]) > 25]
    train, dev, test, rest = pairs[:150], pairs[150:170], pairs[170:190], pairs[150:]
    found = {name: write_pairs(folder / name, part) for name, part in [("train", train), ("dev", dev)]}
    return found | {"test": write_pairs(folder / "test", test), "mono": write_pairs(folder / "mono", rest)}


@pytest.fixture(scope="module")
def loop(files, tiny):
    def train(out, **options):
        given = {"mono": files["mono"][1], "dev": files["dev"], "exclude": files["test"][1], "steps": 24}
        settings = tiny | {"checks": 1} | options.pop("settings", {})
        return mt.train(files["train"], out=out, settings=settings, **(given | options))

    return train


@pytest.fixture
def lessons(monkeypatch):
    seen, train = [], Run.train
    monkeypatch.setattr(Run, "train", lambda *given, **named: seen.append(given[2]) or train(*given, **named))
    return seen


def test_wake_sleep_keeps_every_round_and_returns_the_best(loop, files, lessons, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    manifest = loop(tmp_path, rounds=2, steps=100, settings={"glosses": False})
    ways = [str(lesson.directions[0]) for lesson in lessons]
    assert ways == ["eng to yor", "yor to eng", "eng to yor", "yor to eng", "eng to yor"]
    assert manifest.details["steps"] == 100
    scores = [store.read_manifest(tmp_path / f"rounds/{number}").scores["dev_chrf"] for number in range(3)]
    assert scores == [row["dev_chrf"] for row in manifest.details["rounds"]]
    assert manifest.scores["dev_chrf"] == max(scores) > scores[0]
    best = tmp_path / f"rounds/{manifest.details['best_round']}"
    assert mt.translate(tmp_path, files["test"][0]) == mt.translate(best, files["test"][0])
    # The backward model's second lesson is the forward model's dreams of its own output.
    assert set(lessons[3].synthetic[0].target) <= set(lessons[2].synthetic[0].source)
    assert set(lessons[2].synthetic[0].target) <= set(text.read_lines(files["mono"][1]).lines)
    for held in ("dev", "test"):
        assert not set(lessons[2].synthetic[0].target) & set(text.read_lines(files[held][1]).lines)
    assert "favours their domain" not in caplog.text
    assert lessons[2].tagged


def test_a_small_corpus_is_glossed_and_needs_no_backward_model_before_round_two(
    loop, files, lessons, tmp_path
):
    loop(tmp_path, rounds=2)
    ways = [str(lesson.directions[0]) for lesson in lessons]
    assert ways == ["eng to yor", "eng to yor", "yor to eng", "eng to yor"]
    truth = dict(zip(*(text.read_lines(path).lines for path in files["mono"][::-1]), strict=True))
    first, second = (
        metrics.line_chrf(made.source, [[truth[one] for one in made.target]])
        for made in (lessons[1].synthetic[0], lessons[3].synthetic[0])
    )
    # After so few steps the backward model writes rubbish, so its half of round 2 shows.
    assert mean(first) > 80 and max(second) == 100 and min(second) < 30
    assert not lessons[1].tagged


def test_the_synthetic_share_follows_which_text_dev_is_like():
    def share(dev, held_out=False):
        lesson = Lesson([Pairs(["s"], ["the king said"])], [Pairs(["s"], [dev])], held_out)
        return claims.settled(LoopSettings(), lesson, {None: ["the team won"]}, False).synthetic_share

    assert share("the king said") < share("king won") < share("the team won")
    assert share("king won") == share("the king said", held_out=True) == share("unseen") == 0.5


def test_a_loop_resumes_at_any_stage_with_the_same_result(loop, tmp_path, monkeypatch):
    loop = partial(loop, rounds=2)
    whole = loop(tmp_path / "whole")
    for name in ("Loop._synthesise", "synthesis.filtered", "Loop._best", "Loop._finish"):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(f"ulimi.mt.rounds.{name}", Mock(side_effect=KeyboardInterrupt))
            loop(tmp_path / "broken")
    for name in ("rounds.load", "synthesis.Glosser"):  # Finished shards are not written again.
        monkeypatch.setattr(f"ulimi.mt.{name}", Mock(side_effect=AssertionError))
    monkeypatch.setattr(Run, "train", Mock(side_effect=AssertionError))
    resumed = loop(tmp_path / "broken")
    for name in ("weights.safetensors", "rounds/2/weights.safetensors"):
        assert resumed.files[name] == whole.files[name]


def test_source_side_text_trains_the_backward_model(loop, files, lessons, tmp_path, caplog):
    loop(tmp_path, mono_source=files["mono"][0], mono_limit=30, dev=(), settings={"synthesis": "sample"})
    dreams = lessons[3].synthetic[0]
    assert 0 < len(dreams) <= 30 and set(dreams.target) <= set(text.read_lines(files["mono"][0]).lines)
    assert "favours their domain" in caplog.text


@pytest.mark.parametrize(
    ("preset", "share", "fresh"), [("beegun-schedule", None, True), ("olawale-schedule", 1, False)]
)
def test_the_studies_schedules(loop, lessons, tmp_path, preset, share, fresh):
    loop(tmp_path, preset=preset, mono_limit=40)
    assert lessons[1].start is None
    assert (lessons[2].tagged, lessons[2].synthetic_share, lessons[2].start is None) == (False, share, fresh)
    assert json.loads((tmp_path / "rounds/1/codec.json").read_bytes())["tags"] == []


def test_a_given_backward_model_is_not_trained_again(model, files, lessons, tiny, tmp_path):
    backwards = {"mono": files["mono"][0], "steps": 10, "settings": tiny, "backward": model}
    mt.train(files["train"][::-1], out=tmp_path / "model", **backwards)
    assert len(lessons) == 2
    truth = dict(zip(*(text.read_lines(path).lines for path in files["mono"]), strict=True))
    made = lessons[1].synthetic[0]
    assert sum(map(str.__eq__, made.source, map(truth.get, made.target))) > 0.5 * len(made)
    with pytest.raises(UlimiError, match="--backward must translate yor to eng"):
        mt.train(files["train"], out=tmp_path / "other", **(backwards | {"mono": files["mono"][1]}))


def test_mistakes_are_named(loop, files, tmp_path):
    unnamed = tmp_path / "news.txt"
    unnamed.write_bytes(files["mono"][0].read_bytes())
    for options, message in [
        ({"mono": files["mono"][0]}, "is named as eng"),
        ({"mono": unnamed}, "reads like the other side"),
        ({"mono": files["dev"][1]}, "No sentence of .* can be used"),
        ({"mono": (), "rounds": 2}, "Add --mono"),
        ({"rounds": 0}, "1 or more"),
        ({"mono_source": files["mono"][0], "rounds": 1}, "--rounds 2"),
        ({"settings": {"round_steps": 5}}, "all of backward_steps"),
    ]:
        with pytest.raises(UlimiError, match=message):
            loop(tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()


def test_text_without_tone_marks_is_given_the_pairs_spelling(make_pairs, caplog):
    real, lines = ([target for _, target in make_pairs(300, seed)] for seed in (0, 1))
    assert spelling.like(real, lines, "news") == lines and not caplog.text
    bare = list(map(text.strip_marks, lines))
    assert spelling.like(real, [*bare, "Awon ara ilu ko wa."], "news") == lines
    assert "news is spelt unlike the pairs" in caplog.text
    assert spelling.like(list(map(text.strip_marks, real)), lines, "news") == bare
    assert spelling.like(real, ["مەن مەكتەپكە باردىم", lines[0]], "news") == lines[:1]


def test_synthetic_pairs_are_filtered_by_length_ratio_and_repetition(make_pairs):
    good = [pair for pair in make_pairs(400) if len(pair[0]) > 20]
    long = max(good, key=lambda pair: len(pair[1]))[1]
    bad = [("", long), ("Go.", f"{long} {long}"), ("the king " * 6, long), (" ".join(["a b c"] * 90), long)]
    sources, targets = zip(*good, *bad, strict=True)
    [kept] = synthesis.filtered([(synthesis.Shard(Direction("eng", "yor"), targets), list(sources))])
    assert not set(kept.source) & {source for source, _ in bad} and len(kept) > 0.95 * len(good)


def test_time_that_one_stage_overspends_comes_out_of_the_others(tmp_path):
    def ledger():
        return Ledger(tmp_path / "seconds.json", Budget(minutes=10, steps=101), {"a": 1, "b": 1, "c": 2})

    first = ledger()
    assert sum(first.allowance(name).steps for name in "abc") == 101
    assert first.allowance("a").minutes == 2.5
    first.record("a", 240, write=True)
    first.record("b/0", 30, write=True)
    again = ledger()
    again.record("a", 1, write=True)
    assert again.allowance("b").minutes == pytest.approx(6 / 3 - 0.5)
    again.mark = time.monotonic() - 5
    assert again.lap(least=80) == 80 > again.lap() >= 5


def test_round_zero_gets_most_of_a_budget_that_barely_covers_the_real_pairs():
    lesson, team = Lesson([Pairs(["s" * 100] * 20_000, ["t" * 100] * 20_000)], []), Team(choose_device("cpu"))
    short, long = (claims.forward_share(lesson, Budget(steps=steps), team) for steps in (400, 50_000))
    assert short > 0.5 > long
    for glosses, rounds, given in product((False, True), (1, 3), (False, True)):
        weights = claims.claims(LoopSettings(glosses=glosses), rounds, long, True, given)
        assert sum(weights.values()) == pytest.approx(1)
    assert 1 == claims.peak(weights, 0) >= claims.peak(weights, 1) > claims.peak(weights, 3) > 0


def test_fine_tuning_keeps_what_was_learned_and_remembers_its_text(model, make_pairs, tmp_path):
    new, test = make_pairs(60, seed=7), make_pairs(60, seed=8)
    mt.train(pairs=new, init=model, out=tmp_path / "tuned", steps=3)
    before, after = (mt.evaluate(one, pairs=test) for one in (model, tmp_path / "tuned"))
    assert after.chrf > before.chrf - 5 > 70 and after.seen >= before.seen > 0
    with pytest.raises(UlimiError, match="width=64, which --init keeps"):
        mt.train(pairs=new, init=model, out=tmp_path / "wide", settings={"width": 128})


def test_fine_tuning_into_a_new_alphabet_can_write_it(model, make_pairs, tmp_path):
    greek = str.maketrans("abdeiklmnor", "αβδεικλμνορ")
    pairs = [
        (source, text.strip_marks(target).lower().translate(greek)) for source, target in make_pairs(400)
    ]
    mt.train(pairs=pairs, init=model, out=tmp_path, steps=100, settings={"batch_tokens": 400, "checks": 1})
    assert "ομι" in mt.load(tmp_path).translate("Road water king.")
