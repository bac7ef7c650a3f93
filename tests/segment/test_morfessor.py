import json
import random
import unicodedata
from itertools import accumulate

import morfessor
import pytest
import regex
from typer.testing import CliRunner

from ulimi import UlimiError, segment, text
from ulimi.cli import app
from ulimi.segment.morfessor.baseline import learn_morphs
from ulimi.segment.morfessor.viterbi import Viterbi

# Model-written affixes and stems. The words made of them mean nothing.
PREFIXES, SUFFIXES = ["aba", "umu", "isi", "ngi", "ukú", "ẹ̀kọ́"], ["ile", "ana", "eni", "isa", "ọ̀rọ̀"]


@pytest.fixture(scope="module")
def divided():
    draw = random.Random(1)
    stems = [
        "".join(draw.choice("bdfhlmpstvz") + draw.choice("aeiou") for _ in range(2)) + "k" for _ in range(60)
    ]
    # Some words lack an affix. Without those to start from, Morfessor's search splits nothing.
    parts = [*PREFIXES, ""], stems, [*SUFFIXES, ""]
    return sorted({tuple(filter(None, map(draw.choice, parts))) for _ in range(900)})


@pytest.fixture(scope="module")
def words(divided):
    return ["".join(morphs) for morphs in divided]


@pytest.mark.parametrize("weight", [1.0, 0.3])
def test_the_cost_is_morfessors_and_the_search_does_as_well(words, weight):
    words = [word for word in words if word.isascii()]
    counts = [1 + index % 3 for index in range(len(words))]
    learned = learn_morphs(words, counts, weight)
    oracle = morfessor.BaselineModel(corpusweight=weight)
    oracle._corpus_coding.boundaries = sum(counts)
    for morphs, count in zip(learned.morphs, counts, strict=True):
        for morph in morphs:
            oracle._modify_construction_count(morph, count)
    assert learned.cost == pytest.approx(oracle.get_cost(), rel=1e-5)
    assert sum(map(len, learned.morphs)) > 2 * len(words)
    random.seed(1)
    peer = morfessor.BaselineModel(corpusweight=weight)
    peer.load_data(zip(counts, words, strict=True))
    assert learned.cost < 1.02 * peer.train_batch()[1]


def test_viterbi_agrees_with_morfessors(divided):
    plain = [morphs for morphs in divided if "".join(morphs).isascii() and len(morphs) == 3]
    oracle, counts = morfessor.BaselineModel(), {}
    oracle._corpus_coding.boundaries = len(plain)
    for morph in (morph for morphs in plain for morph in (*morphs, morphs[0] + morphs[1][:2])):
        oracle._modify_construction_count(morph, 1)
        counts[morph] = counts.get(morph, 0) + 1
    unseen = [
        f"{first[0]}{second[1]}x{first[1]}{second[2]}"
        for first, second in zip(plain, plain[::-3], strict=False)
    ]
    assert Viterbi(counts, len(plain)).cut(unseen) == [oracle.viterbi_segment(word, 0)[0] for word in unseen]


def test_it_finds_the_morphs_and_cuts_only_between_graphemes(divided, words):
    segmenter = segment.learn(words, method="morfessor")
    found = [tuple(piece.lstrip("▁") for piece in segmenter.segment(word)) for word in words]
    assert sum(ours == gold for ours, gold in zip(found, divided, strict=True)) > 0.8 * len(words)
    for word in ("ọ̀rọ̀ẹ̀kọ́", "kọ́ọ̀ọ̀", *words[::20]):
        pieces = [piece.lstrip("▁") for piece in segmenter.segment(word)]
        assert set(accumulate(map(len, pieces))) <= {0, *accumulate(map(len, regex.findall(r"\X", word)))}


@pytest.mark.parametrize("size", [None, 330])
def test_any_text_comes_back_also_from_a_saved_or_limited_segmenter(words, size, tmp_path):
    segmenter = segment.learn([" ".join(words), "1 + 1 # x" + "y" * 300], method="morfessor", size=size)
    segmenter.save(tmp_path)
    lines = ["Aba-ntu,  <s> ▁ + ئۆي\t" + "z" * 500, "", " ", *words[:20]]
    assert segmenter.decode(segmenter.encode(lines)) == lines
    assert segment.load(tmp_path).encode(lines) == segmenter.encode(lines)
    assert len(segmenter) == (size or len(segmenter))


def test_frequent_words_stay_whole_when_tokens_count(words):
    lines = [*words, *[words[0]] * 500]
    by_counts = {
        counts: segment.learn(lines, method="morfessor", counts=counts) for counts in ("types", "tokens")
    }
    assert len(by_counts["tokens"].segment(words[0])) == 1 < len(by_counts["types"].segment(words[0]))


def test_gold_words_tune_the_weight_and_eval_scores_it(divided, words, tmp_path):
    text.write_table(
        tmp_path / "gold.tsv", ["word", "surface"], [("".join(one), "-".join(one)) for one in divided[::9]]
    )
    options = {"lines": words, "method": "morfessor", "settings": {"corpus_weight": 16}}
    segment.train(out=tmp_path / "plain", **options)
    segment.train(out=tmp_path / "tuned", gold=tmp_path / "gold.tsv", **options)
    shown = CliRunner().invoke(
        app, ["segment", "eval", str(tmp_path / "tuned"), str(tmp_path / "gold.tsv"), "--json"]
    )
    assert json.loads(shown.stdout)["boundary_f1"] > max(
        90, segment.evaluate(tmp_path / "plain", tmp_path / "gold.tsv").boundary_f1
    )


def test_boundaries_are_counted_by_hand(tmp_path):
    (tmp_path / "model.txt").write_text("2 aba + ntu\n1 i + - + ANC\n1 uku + hamba\n")
    segment.import_morfessor(tmp_path / "model.txt", out=tmp_path / "model")
    rows = [("abantu", "a-ba-ntu"), ("i-ANC", "i-anc"), ("ukuhamba", "ukuhamb-a")]
    text.write_table(tmp_path / "gold.csv", ["Word", "Surface"], rows)
    scores = segment.evaluate(tmp_path / "model", tmp_path / "gold.csv")
    assert (scores.boundary_precision, scores.boundary_recall) == pytest.approx((200 / 3, 50))
    text.write_table(tmp_path / "gold.csv", ["word", "surface"], [*rows, ("abantu", "aba-fana")])
    with pytest.raises(UlimiError, match="line 5: 'aba-fana' does not spell 'abantu'"):
        segment.evaluate(tmp_path / "model", tmp_path / "gold.csv")


def test_the_text_model_goes_out_to_morfessor_and_comes_in(words, tmp_path):
    ours = segment.train(lines=words, out=tmp_path / "ours", method="morfessor")
    segment.export_morfessor(tmp_path / "ours", tmp_path / "model.txt")
    files = morfessor.MorfessorIO("utf-8")
    read = list(files.read_segmentation_file(str(tmp_path / "model.txt")))
    assert sorted(word for _, word, _ in read) == sorted(words)
    files.write_segmentation_file(str(tmp_path / "theirs.txt"), read)
    decomposed = unicodedata.normalize("NFD", (tmp_path / "theirs.txt").read_text(encoding="utf-8"))
    (tmp_path / "theirs.txt").write_text(decomposed + "1 ze + \u0323\u0300z\n", encoding="utf-8")
    theirs = segment.import_morfessor(tmp_path / "theirs.txt", out=tmp_path / "theirs")
    assert [theirs.segment(word) for word in words] == [ours.segment(word) for word in words]
    assert theirs.segment("zẹ̀z") == ["▁zẹ̀z"]
    with pytest.raises(UlimiError, match="already exists"):
        segment.export_morfessor(tmp_path / "ours", tmp_path / "model.txt")
    (tmp_path / "bad.txt").write_text("1 a + b\nplain text\n")
    with pytest.raises(UlimiError, match="line 2: this is not a line of a Morfessor text model"):
        segment.import_morfessor(tmp_path / "bad.txt", out=tmp_path / "bad")
