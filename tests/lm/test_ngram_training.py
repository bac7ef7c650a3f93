import gzip
import random

import numpy as np
import pytest

from ulimi import UlimiError, lm, segment, store, text
from ulimi.lm.material import Material
from ulimi.lm.passage import Passage
from ulimi.stats import fit_weights


def test_the_automatic_choice_beats_fixed_ones_and_is_kept(folder, tmp_path, caplog):
    manifest = lm.train(folder / "train.uig", out=tmp_path)
    bits = {
        model.name: lm.evaluate(model, folder / "test.uig").bpc
        for model in (tmp_path, folder / "bpe", folder / "char", folder / "word")
    }
    assert min(bits, key=bits.get) == tmp_path.name
    assert manifest.settings["discounts"] == "tuned" and manifest.details["lines"] == 400
    assert manifest.scores["dev_bpc"] == pytest.approx(bits[tmp_path.name], rel=0.1)
    with caplog.at_level("INFO", "ulimi"):
        assert lm.train(folder / "train.uig", out=tmp_path) == manifest
    assert "already" in caplog.text
    with pytest.raises(UlimiError, match="order was not set and is now 3"):
        lm.train(folder / "train.uig", out=tmp_path, order=3)


@pytest.mark.parametrize(
    "lines", [["a"], ["one line"] * 50, ["a b", "b a"], ["<s> </s> <unk> ▁ @@"] * 2 + ["x"]]
)
@pytest.mark.parametrize("units", [None, "word", "morfessor"])
def test_the_least_text_gives_a_working_model(lines, units, tmp_path):
    lm.train(lines=lines, out=tmp_path, units=units)
    seen, unseen = (lm.evaluate(tmp_path, lines=[line]).bpc for line in (lines[0], "ئۆي"))
    assert 0 < seen < unseen < 100


def test_dev_and_excluded_lines_stay_out_however_they_are_written(sentences, tmp_path):
    lines = sentences(1, 100)
    text.write_lines(tmp_path / "test.txt", [line.upper().rstrip(".") for line in lines[:10]])
    manifest = lm.train(
        lines=lines, dev_lines=lines[10:20], exclude=tmp_path / "test.txt", out=tmp_path / "m", units="char"
    )
    assert manifest.details["lines"] == 80
    assert lm.evaluate(tmp_path / "m", lines=lines[:25]).seen == 5
    with pytest.raises(UlimiError, match="Every line of the training text"):
        lm.train(lines=lines, dev_lines=lines, out=tmp_path / "n")


@pytest.mark.parametrize(("lines", "folds"), [(3, 3), (100, 5), (1500, 2), (20_000, 1)])
def test_folds_never_share_a_line_with_their_training_text(sentences, lines, folds):
    found = Material(Passage(sentences(1, lines))).folds(2500, seed=1)
    assert len(found) == folds and not any(set(train.lines) & set(dev.lines) for train, dev in found)


def test_articles_on_single_lines_are_used_by_sentence(sentences, tmp_path):
    lines = [line.capitalize() for line in sentences(1, 200)]
    manifest = lm.train(
        lines=[" ".join(lines[:100]), " ".join(lines[100:])], out=tmp_path, units="word", order=2
    )
    assert manifest.details["lines"] == 200


def test_a_fixed_vocabulary_is_all_that_a_word_model_knows(tmp_path):
    (tmp_path / "words.txt").write_text("<s>\n<unk>\na\nb\nnever\n")
    lm.train(lines=["a b c", "a c"], out=tmp_path / "m", units="word", order=2, vocab=tmp_path / "words.txt")
    (scored,) = lm.score(tmp_path / "m", lines=["never c a"])
    assert [word["unknown"] for word in scored["words"]] == [False, True, False]
    assert lm.load(tmp_path / "m").units.vocabulary.words()[4:] == ["a", "b", "never"]


def test_pruning_shrinks_the_model(folder, tmp_path):
    pruned = lm.train(folder / "train.uig", out=tmp_path, units="char", order=6, settings={"prune": "0,0,2"})
    kept, full = pruned.details["ngrams"], store.read_manifest(folder / "char").details["ngrams"]
    assert kept[:2] == full[:2] and kept[5] < 0.6 * full[5]


def test_the_speech_preset_has_bare_words_and_export_says_when_a_model_is_not_one(folder, tmp_path):
    lm.train(lines=["ISPARTA, İstanbul!", "Ng'ombe - iki."], out=tmp_path / "m", preset="speech", lang="tur")
    assert lm.export(tmp_path / "m", tmp_path / "m.arpa") == []
    assert "\tısparta istanbul\t" in (tmp_path / "m.arpa").read_text(encoding="utf-8")
    result = lm.evaluate(tmp_path / "m", lines=["Ng'ombe İKİ?"])
    assert result.oov_rate == 0 and result.bpc is None
    again = lm.train(
        lines=["İki, Isparta.", "ISPARTA!"], out=tmp_path / "again", units=tmp_path / "m", lang="tur"
    )
    assert not again.scores and lm.evaluate(tmp_path / "again", lines=["iki ısparta"]).coverage[1] == 100
    assert lm.load(tmp_path / "again").suggest("", 1)[0].word in ("iki", "ısparta")
    assert "not of words" in lm.export(folder / "bpe", tmp_path / "bpe.arpa")[0]
    assert "capitals and punctuation" in lm.export(folder / "word", tmp_path / "word.arpa")[0]


def test_an_exported_model_comes_back_but_cannot_spell(folder, tmp_path):
    lm.export(folder / "word", tmp_path / "m.arpa.gz")
    assert gzip.decompress((tmp_path / "m.arpa.gz").read_bytes()).startswith(b"\\data\\")
    lm.import_arpa(tmp_path / "m.arpa.gz", out=tmp_path / "back")
    back, original = (
        lm.evaluate(model, folder / "test.uig") for model in (tmp_path / "back", folder / "word")
    )
    assert back.bpc is None and back.perplexity == pytest.approx(original.perplexity, rel=1e-4)
    assert back.coverage == original.coverage
    with pytest.raises(UlimiError, match="already exists"):
        lm.export(folder / "word", tmp_path / "m.arpa.gz")
    with pytest.raises(UlimiError, match="inside the model"):
        lm.export(folder / "word", folder / "word" / "model.json", overwrite=True)
    with pytest.raises(UlimiError, match="neural network"):
        lm.export(folder / "mix", tmp_path / "mix.arpa")


def test_kenlm_scores_pieces_and_mixtures_as_we_do(folder, tmp_path):
    kenlm, test = pytest.importorskip("kenlm"), text.read_lines(folder / "test.uig").lines
    for name, lines, tolerance in (
        ("bpe", map(" ".join, segment.apply(folder / "bpe", lines=test)), 1e-5),
        ("word-mix", test, 0.02),  # One file can only approximate a mixture's backing off.
    ):
        lm.export(folder / name, tmp_path / f"{name}.arpa")
        theirs = sum(map(kenlm.Model(str(tmp_path / f"{name}.arpa")).score, lines))
        assert theirs == pytest.approx(lm.score(folder / name, lines=test).log10.sum(), rel=tolerance)


def test_em_finds_the_weights_that_drew_the_text():
    draw = np.random.default_rng(1)
    models, weights = draw.dirichlet([0.3] * 50, 3), np.array([0.7, 0.3, 0])
    assert fit_weights(models[:, draw.choice(50, 50_000, p=weights @ models)]) == pytest.approx(
        weights, abs=0.02
    )


def test_a_mixture_is_whole_and_no_worse_than_its_parts(folder, tmp_path):
    bits = [lm.evaluate(folder / name, folder / "dev.uig").bpc for name in ("mix", "bpe", "qrnn")]
    assert bits[0] <= min(bits[1:])
    lm.mix([folder / "mix", folder / "bpe"], out=tmp_path / "again", weights=[3, 1])
    inner = lm.load(folder / "mix").predictor.parts
    assert [part.weight for part in lm.load(tmp_path / "again").predictor.parts] == pytest.approx(
        [0.75 * part.weight for part in inner] + [0.25]
    )
    with pytest.raises(UlimiError, match=r"different units.*--units"):
        lm.mix([folder / "bpe", folder / "char"], out=tmp_path / "no", dev=folder / "dev.uig")
    with pytest.raises(UlimiError, match="trained on every line"):
        lm.mix([folder / "bpe", folder / "qrnn"], out=tmp_path / "no", dev=folder / "train.uig")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"settings": {"ordr": 3}}, "Did you mean 'order'"),
        ({"units": "bep"}, "Did you mean 'bpe'"),
        ({"arch": "lsmt"}, "Did you mean 'lstm'"),
        ({"order": 0}, "order=0"),
        ({"minutes": 1}, "--arch neural"),
        ({"settings": {"prune": "0,2,1"}}, "never fall"),
        ({"arch": "qrnn", "order": 3}, "no setting 'order'"),
        ({"arch": "lstm", "preset": "speech"}, "is for --arch ngram"),
        ({"rules": "tur-uig"}, "0 donors and 1 --rules"),
    ],
)
def test_mistakes_are_named_and_write_nothing(options, complaint, tmp_path):
    with pytest.raises(UlimiError, match=complaint):
        lm.train(lines=["a b"], out=tmp_path / "m", **options)
    assert not (tmp_path / "m").exists()


def test_a_damaged_model_is_refused(tmp_path):
    lm.train(lines=["a b"], out=tmp_path, units="word", order=2)
    data = bytearray((tmp_path / "ngrams.safetensors").read_bytes())
    data[random.Random(1).randrange(len(data))] ^= 1
    (tmp_path / "ngrams.safetensors").write_bytes(data)
    with pytest.raises(UlimiError, match="edited or damaged"):
        lm.load(tmp_path)
