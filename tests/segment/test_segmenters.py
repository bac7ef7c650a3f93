import logging
import random
import unicodedata

import pytest

from ulimi import segment
from ulimi.errors import UlimiError
from ulimi.segment import BOS, EOS, METHODS, PAD, UNK

SYMBOLS = ["\ue000", "\ue001"]
WORDS = ["umuntu", "abantu", "ngumuntu", "ngabantu", "ọ̀rọ̀", "Ẹ̀kọ́", "ng'ombe", "ŉ", "2024", "\ue000isiZulu"]
AWKWARD = [
    *["", " ", "  ", "\t", "\n", "\r", "\0", "\xa0", "\u2028", "\u200d", "\ufeff", "\ufffd", "▁", "▅", "@@"],
    *["<s>", "</s>", "<unk>", "<pad>", "<0x41>", "漢", "😀", "\u0300", "ئۇيغۇر", "ﬁ", ",", "-", *SYMBOLS],
]


def sentences(count, parts, separator, seed):
    rng = random.Random(seed)
    lines = (separator.join(rng.choices(parts, k=rng.randrange(12))) for _ in range(count))
    return [unicodedata.normalize("NFC", line) for line in lines]


CORPUS = sentences(200, WORDS, " ", seed=1)


@pytest.fixture(scope="module", params=METHODS)
def segmenter(request):
    return segment.learn(CORPUS, method=request.param, symbols=SYMBOLS, threads=1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seen", [False, True])
def test_any_text_survives(method, seen):
    lines = AWKWARD + sentences(500, [*AWKWARD, *WORDS, " ", " "], "", seed=2)
    segmenter = segment.learn(lines if seen else CORPUS, method=method, symbols=SYMBOLS, threads=1)
    rows = segmenter.encode(lines)
    assert segmenter.decode(rows) == lines
    assert [segmenter.join(" ".join(segmenter.segment(line)).split()) for line in lines] == lines
    assert {PAD, UNK, BOS, EOS}.isdisjoint(piece for row in rows for piece in row)
    assert len(set(segmenter.pieces)) == len(segmenter)


def test_a_blank_line_has_no_pieces(segmenter):
    assert segmenter.encode(["", ""]) == [[], []]
    assert segmenter.encode([]) == []


def test_unseen_characters_become_bytes(segmenter):
    assert segmenter.segment("é") == ["▁", "<0xC3>", "<0xA9>"]
    assert segmenter.encode(["é"])[0][1:] == [segmenter.byte_ids[0xC3], segmenter.byte_ids[0xA9]]
    assert [segmenter.knows(character) for character in "u ŉ\ue001é▁"] == [True] * 4 + [False] * 2


def test_decoding_leaves_out_controls_and_broken_bytes(segmenter):
    [row] = segmenter.encode(["umuntu"])
    assert segmenter.decode([[BOS, *row, segmenter.byte_ids[0xC3], UNK, EOS, PAD]]) == ["umuntu"]


@pytest.mark.parametrize("method", METHODS)
def test_symbols_never_merge(method):
    symbols = ["\ue000", ",", "'", "\ue001"]
    segmenter = segment.learn(["\ue000ab'ab,ab \ue000\ue000ab"] * 50, method=method, symbols=symbols)
    assert [piece for piece in segmenter.pieces if set(piece) & set(symbols)] == symbols
    [row] = segmenter.encode(["\ue001ab'ab \ue001\ue001"])
    assert [row.count(segmenter.symbol_id(symbol)) for symbol in symbols] == [0, 0, 1, 3]


@pytest.mark.parametrize("method", METHODS)
def test_very_long_lines_are_learned_from(method):
    rng = random.Random(1)
    lines = ["umuntu " * 2000 + "ǃ", "".join(rng.choices("abcdefgh", k=70_000)) + "ǂ"]
    segmenter = segment.learn(lines, method=method, size=300)
    assert segmenter.knows("ǃ") and segmenter.knows("ǂ")
    assert segmenter.decode(segmenter.encode(lines)) == lines


def test_words_are_whole_or_spelt_with_their_marks():
    segmenter = segment.learn(["ọ̀rọ̀ ng'ombe, kọ́", "ọ̀rọ̀ ng'ombe,"], method="word")
    assert segmenter.segment("ọ̀rọ̀ ng'ombe, kọ́rọ̀") == ["▁ọ̀rọ̀", "▁ng'ombe", ",", "▁", "k", "ọ́", "r", "ọ̀"]
    assert "▁kọ́" not in segmenter.pieces


def test_a_word_vocabulary_keeps_the_commonest():
    segmenter = segment.learn(["ab ba ba aa aa aa"], method="word", size=260 + 3 + 2)
    assert segmenter.pieces[260:] == ["▁", "a", "b", "▁aa", "▁ba"]


@pytest.mark.parametrize("method", ["bpe", "unigram"])
def test_subwords_are_learned_and_digits_stay_apart(method):
    segmenter = segment.learn(CORPUS, method=method)
    assert segmenter.segment("umuntu 2024") == ["▁umuntu", "▁", "2", "0", "2", "4"]


@pytest.mark.parametrize("method", METHODS)
def test_a_size_out_of_reach_is_said(method, caplog, capfd):
    with caplog.at_level(logging.INFO):
        large = segment.learn(CORPUS, method=method, size=50_000)
        small = segment.learn(["abba"], method=method, size=10)
    assert f"allows only {len(large)} {method} pieces of the 50,000" in caplog.text
    assert "10 pieces cannot hold this alphabet and the bytes; using 263" in caplog.text
    assert small.segment("ab") == ["▁", "a", "b"]
    assert capfd.readouterr() == ("", "")


def test_learning_twice_gives_the_same(segmenter):
    again = segment.learn(iter(CORPUS), method=segmenter.method, symbols=SYMBOLS, threads=1)
    assert again.pieces == segmenter.pieces


def test_saving_and_loading(segmenter, tmp_path):
    segmenter.save(tmp_path)
    loaded = segment.load(tmp_path)
    assert (loaded.method, loaded.symbols) == (segmenter.method, tuple(SYMBOLS))
    assert loaded.encode(CORPUS + AWKWARD) == segmenter.encode(CORPUS + AWKWARD)
    own = {"bpe": "segmenter.model", "unigram": "segmenter.model", "morfessor": "morfessor.txt"}
    (tmp_path / own.get(segmenter.method, "segmenter.json")).write_bytes(b"")
    with pytest.raises(UlimiError, match="damaged"):
        segment.load(tmp_path)


def test_mistakes_are_named():
    with pytest.raises(UlimiError, match="Did you mean 'unigram'"):
        segment.learn(CORPUS, method="unigam")
    with pytest.raises(UlimiError, match="no text"):
        segment.learn(["", " \t"])
