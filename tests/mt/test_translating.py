import random
import subprocess
import sys
import unicodedata

import pytest

import ulimi
from ulimi import mt
from ulimi.mt import Search


@pytest.fixture(scope="module", params=["ctranslate2", "torch"])
def translator(request, model):
    return ulimi.load(model, engine=request.param)


def test_new_sentences_come_out_as_ordinary_text(translator, make_pairs):
    sources, targets = zip(*make_pairs(100, seed=1), strict=True)
    assert sum(map(str.__eq__, translator.translate(sources), targets)) >= 90
    assert translator.translate("Rain river king .") == "Òjò odò ọba."


def test_one_line_out_for_each_line_in(translator):
    lines = ["", "King farm.", " \t", "King\u2028farm.\r", "1.2.3"]
    assert translator.translate(lines) == ["", "Ọba oko.", "", "Ọba oko.", "1.2.3"]
    assert translator.translate("") == ""
    assert translator.translate([]) == []


def test_nothing_of_a_long_line_is_cut_off(translator, make_pairs):
    assert translator.translate("King farm. Rain water.") == "Ọba oko. Òjò omi."
    words = " ".join(source for source, _ in make_pairs(500, seed=2)).replace(".", "").lower().split()
    assert len(translator.translate(" ".join(words)).split()) > 0.8 * len(words) > 2000
    numbers = [str(number) for number in range(1, 40)]
    assert set(numbers) <= set(translator.translate(" king ".join(numbers)).replace(".", "").split())


def test_one_word_does_not_loop(translator):
    for word in ("water", "Water.", "zzz", "a"):
        assert len(translator.translate(word).split()) <= 3


@pytest.mark.parametrize(
    "carried",
    [
        "31,415.92",
        "+27 021 555 1234",
        "t.m@example.org",
        "https://example.org/a?b=1",
        "Ngũgĩ Okonkwo",
        "北京",
        "🙂",
    ],
)
def test_what_training_never_saw_is_carried(translator, carried):
    assert translator.translate(f"King {carried} farm.") == f"Ọba {carried} oko."


@pytest.mark.parametrize("literal", ["<s>", "</s>", "<unk>", "▁", "@@", "<2yor>", "\ue000", "\ue010"])
def test_markers_are_ordinary_text(translator, literal):
    translation = translator.translate(f"King {literal} farm rain.")
    assert literal in translation
    assert "òjò" in translation


def test_a_sentence_does_not_depend_on_its_neighbours(translator, make_pairs):
    chance = random.Random(0)
    lines = [source for source, _ in make_pairs(20, seed=3)] + ["river " * 17, "zzz"]
    chance.shuffle(lines)
    assert translator.translate(lines) == [translator.translate(line) for line in lines]


def test_decomposed_input_gives_the_same(translator):
    line = "King Adéọlá farm."
    assert translator.translate(unicodedata.normalize("NFD", line)) == translator.translate(line)


def test_sampling_follows_its_seed(translator):
    lines = ["King farm rain water."] * 30
    first, again, other = (
        translator.translate(lines, Search(temperature=2, seed=seed)) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert len(set(first)) > 3
    assert set(translator.translate(lines, Search(temperature=2, top=1))) == {"Ọba oko òjò omi."}


def test_the_command_reads_standard_input_without_pytorch(model):
    script = "import atexit, sys, ulimi.cli\n"
    script += "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); ulimi.cli.main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "mt", "translate", model],
        input=b"King farm.\r\n\r\n",
        capture_output=True,
    )
    assert done.stdout.decode() == "Ọba oko.\n\n"
    assert not {"torch", "numba", "sacrebleu"} & set(done.stderr.decode().split())


def test_another_target_language_is_refused(model):
    with pytest.raises(ulimi.UlimiError, match="eng to yor, and not into zul"):
        mt.translate(model, lines=["King."], to="zul")


def test_the_export_runs_as_its_readme_says(model, tmp_path):
    mt.export(model, out=tmp_path / "exported")
    example = (tmp_path / "exported/README.md").read_text().split("```")[1].removeprefix("python")
    script = f"{example}\nprint(ascii(translate('King farm rain.')))"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "exported", text=True)
    assert output.strip() == ascii("Ọba oko òjò.")
