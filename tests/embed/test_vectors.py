import json
import sys
import unicodedata

import numpy as np
import pytest
from gensim.models import KeyedVectors

import ulimi
from ulimi import UlimiError, embed, store, text


def test_neighbours_keep_the_same_company_however_the_word_is_typed(command, corpus):
    spellings = ["ọ̀rọ̀3x1", "ORO3X1", unicodedata.normalize("NFD", "Ọ̀rọ̀3x1")]
    found = [
        json.loads(line)
        for line in command("near", corpus / "yor", *spellings, "--count=4", "--json").splitlines()
    ]
    assert {one["word"] for one in found[0]["neighbours"]} == {f"ọ̀rọ̀3x{word}" for word in (0, 2, 3, 4)}
    assert [one["neighbours"] for one in found] == [found[0]["neighbours"]] * 3
    with pytest.raises(UlimiError, match="no vector for 'omi'"):
        command("near", corpus / "yor", "omi")


def test_decomposed_text_gives_the_same_vectors(corpus, tmp_path):
    lines = [unicodedata.normalize("NFD", line) for line in text.read_lines(corpus / "train.yor").lines]
    manifest = embed.train(lines=lines, out=tmp_path, lang="yor", settings={"dimensions": 16}, threads=1)
    assert manifest.files == store.read_manifest(corpus / "yor").files


def test_gensim_reads_an_export_and_agrees_on_neighbours(command, corpus, tmp_path):
    command("export", corpus / "yor", "--vec", tmp_path / "ours.vec")
    theirs = KeyedVectors.load_word2vec_format(tmp_path / "ours.vec")
    theirs.save_word2vec_format(tmp_path / "theirs.yo.vec.gz")
    theirs.save_word2vec_format(tmp_path / "glove.txt", write_header=False)
    words, cosines = zip(*theirs.most_similar("ọ̀rọ̀3x1"), strict=True)
    for path in (corpus / "yor", tmp_path / "theirs.yo.vec.gz", tmp_path / "glove.txt"):
        found = embed.load(path).near("ọ̀rọ̀3x1")
        assert tuple(one.word for one in found) == words
        assert [one.cosine for one in found] == pytest.approx(cosines, abs=1e-5)
    assert embed.load(tmp_path / "theirs.yo.vec.gz").languages == ["yo"]
    with pytest.raises(UlimiError, match="already exists"):
        embed.export(corpus / "eng", vec=tmp_path / "ours.vec")


def test_subword_vectors_place_a_word_that_they_never_saw(tmp_path):
    topics = ["isikole ukufunda incwadi uthisha", "imvula amanzi umfula ulwandle"]
    lines = [
        f"{prefix}{word} {topic}" for topic in topics for word in topic.split() for prefix in ("na", "ye")
    ]
    embed.train(lines=lines * 20, out=tmp_path, subword=True, settings={"dimensions": 16}, threads=1)
    for unseen, topic in zip(["ngokufunda", "emfuleni"], topics, strict=True):
        assert all(
            one.word.endswith(tuple(topic.split())) for one in ulimi.load(tmp_path).near(unseen, count=5)
        )


def test_the_end_of_a_very_long_line_is_learned_from(tmp_path):
    line = " ".join([f"w{at % 50}" for at in range(10_000)] + ["omi òjò"] * 300 + ["ilé ọ̀nà"] * 300)
    embed.train(lines=[line], out=tmp_path, epochs=3, settings={"dimensions": 16, "sample": 0}, threads=1)
    vectors = ulimi.load(tmp_path).side()
    assert np.linalg.norm(vectors.vector("omi")) > 0.5  # It starts under 0.25.


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["3 2", "a 1 2", "b 3 4"], "line 1: the header says 3 words, but 2 follow"),
        (["2 2", "a 1 2", "b 3"], "line 3: this is not a word and 2 numbers"),
        (["a 1.0 2.0", "b 3.0 4.0 5.0"], "line 2"),
        (["a 1 2", "b nan 4"], "line 2"),
        (["Just some text."], "line 1"),
    ],
)
def test_a_damaged_file_is_named_by_line(lines, message, tmp_path):
    text.write_lines(tmp_path / "words.vec", lines)
    with pytest.raises(UlimiError, match=message):
        embed.load(tmp_path / "words.vec")


def test_the_oddities_of_published_files(tmp_path):
    text.write_lines(tmp_path / "words.vec", ["4 2", "2 1 2 ", "\xa0 3 4 ", "new\xa0york 5 6 ", "2 7 8 "])
    vectors = embed.load(tmp_path / "words.vec").side()
    assert (vectors.words, vectors.matrix.tolist()) == (["2", "new_york"], [[1, 2], [5, 6]])


def test_excluded_lines_mixed_languages_and_a_missing_extra(corpus, tmp_path, monkeypatch):
    with pytest.raises(UlimiError, match="no vectors to learn"):
        embed.train(corpus / "train.yor", out=tmp_path, exclude=corpus / "train.yor")
    with pytest.raises(UlimiError, match="Train each language on its own"):
        embed.train([corpus / "train.yor", corpus / "train.eng"], out=tmp_path)
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(UlimiError, match=r"pip install .*\[vectors\]"):
        embed.train(corpus / "train.yor", out=tmp_path)
