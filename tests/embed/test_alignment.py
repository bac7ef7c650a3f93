import json

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from scipy.stats import ortho_group

import ulimi
from ulimi import UlimiError, embed, text
from ulimi.embed import mapping, vecfile
from ulimi.embed.vectors import Vectors, unit


def turned(noise, words=400, width=20, seed=0):
    """Random vectors, and the same rotated, with noise. Row `i` of one translates row `i` of the other."""
    chance = np.random.default_rng(seed)
    source = chance.normal(size=(words, width))
    target = source @ ortho_group.rvs(width, random_state=seed) + noise * chance.normal(size=source.shape)
    return unit(source.astype(np.float32)), unit(target.astype(np.float32))


def write(folder, noise, entries):
    for language, matrix in zip(("eng", "yor"), turned(noise), strict=True):
        words = [f"{language}{row}" for row in range(len(matrix))]
        vecfile.write(folder / f"words.{language}.vec", Vectors(words, matrix))
    text.write_lines(folder / "lexicon.txt", [f"eng{row} yor{row}" for row in range(entries)])
    return folder / "words.eng.vec", folder / "words.yor.vec"


def test_the_rotation_is_scipys():
    source, target = turned(0.5)
    assert mapping.procrustes(source, target) == pytest.approx(
        orthogonal_procrustes(source, target)[0], abs=1e-4
    )


@pytest.mark.parametrize("seed", range(3))
def test_retrieval_follows_the_definition_of_csls(seed, monkeypatch):
    monkeypatch.setattr(mapping, "_CELLS_AT_ONCE", 500)
    source, target = turned(1, words=60, width=5, seed=seed)
    cosines = source @ target.T
    around_source, around_target = (np.sort(side)[:, -10:].mean(axis=1) for side in (cosines, cosines.T))
    expected = np.argsort(-(2 * cosines - around_source[:, None] - around_target))[:, :5]
    assert (expected != np.argsort(-cosines)[:, :5]).any()
    assert (mapping.retrieve(source, target, mapping.hubness(target, source), 5) == expected).all()


def test_refinement_recovers_what_a_small_lexicon_cannot(tmp_path):
    sides, right = write(tmp_path, noise=0.7, entries=35), []
    for rounds in (0, 3):
        out, settings = tmp_path / str(rounds), {"refinements": rounds, "held_out": 0}
        embed.align(*sides, out=out, lexicon=tmp_path / "lexicon.txt", settings=settings)
        space = ulimi.load(out)
        right.append(sum(space.near(f"eng{row}", to="yor")[0].word == f"yor{row}" for row in range(100, 400)))
    assert right[1] > right[0] + 30


def test_pulling_moves_the_entries_but_cannot_flatter_the_held_out_score(tmp_path):
    sides = write(tmp_path, noise=100, entries=400)
    manifest = embed.align(
        *sides, out=tmp_path / "out", lexicon=tmp_path / "lexicon.txt", settings={"pull": 0.5}
    )
    assert manifest.details["held_out_words"] == 80 and manifest.scores["precision_at_5"] < 10
    assert ulimi.load(tmp_path / "out").near("yor7", to="eng")[0] == ("eng7", pytest.approx(1))


def test_a_lexicon_may_run_the_other_way(tmp_path):
    english, yoruba = write(tmp_path, noise=0.1, entries=100)
    manifest = embed.align(yoruba, english, out=tmp_path / "out", lexicon=tmp_path / "lexicon.txt")
    assert (manifest.details["entries"], manifest.scores["precision_at_1"]) == (100, 100)


def test_parallel_text_teaches_the_lexicon(command, corpus, tmp_path):
    parallel = [f"--parallel={corpus}/train.{language}" for language in ("eng", "yor")]
    result = json.loads(
        command("align", corpus / "yor", corpus / "eng", *parallel, "--out", tmp_path, "--json")
    )
    entries = text.read_table(tmp_path / "lexicon.jsonl").rows
    assert len(entries) == 60 and all(yoruba == "ọ̀rọ̀" + english[1:] for yoruba, english in entries)
    assert result["precision_at_5"] > 90
    assert command("near", tmp_path, "oro3x1", "--to=eng", "--count=1").startswith("oro3x1\tw3x")
    with pytest.raises(UlimiError, match="Choose one with --lang"):
        embed.export(tmp_path, vec=tmp_path.with_suffix(".vec"))


def test_identically_spelt_words_are_enough(tmp_path):
    for language, matrix in zip(("eng", "yor"), turned(0.1), strict=True):
        words = [f"name{row}" if row < 50 else f"{language}{row}" for row in range(len(matrix))]
        vecfile.write(tmp_path / f"words.{language}.vec", Vectors(words, matrix))
    manifest = embed.align(tmp_path / "words.eng.vec", tmp_path / "words.yor.vec", out=tmp_path / "out")
    assert (manifest.details["identical"], manifest.scores) == (50, {})
    assert ulimi.load(tmp_path / "out").near("eng200", to="yor")[0].word == "yor200"


def test_mistakes_are_named(corpus, tmp_path):
    english, yoruba = write(tmp_path, noise=0, entries=2)
    text.write_lines(tmp_path / "bad.txt", ["water omi", "good morning ẹ káàárọ̀"])
    for second, lexicon, message in [
        (corpus / "yor", "lexicon.txt", "has 20 dimensions but .* has 16"),
        (english, "lexicon.txt", "both in eng"),
        (yoruba, "lexicon.txt", "Only 2 lexicon entries"),
        (yoruba, "bad.txt", "line 2: this is not a word and its translation"),
    ]:
        with pytest.raises(UlimiError, match=message):
            embed.align(english, second, out=tmp_path / "out", lexicon=tmp_path / lexicon)
