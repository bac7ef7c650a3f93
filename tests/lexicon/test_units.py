import numpy as np

from ulimi.lexicon import Words, spell, stems
from ulimi.lexicon.sequences import number
from ulimi.text import strip_marks


def rows(sequences):
    return [part.tolist() for part in np.split(sequences.ids, sequences.starts[1:-1])]


def spelt(words):
    return [[words.vocabulary[i] for i in row] for row in rows(words.lines)]


def test_sequences_with_empty_rows():
    lines, vocabulary = number([[], ["a", "b"], [], ["b"], []])
    assert vocabulary == ["a", "b"]
    assert rows(lines.take(np.array([3, 0, 1]))) == [[1], [], [0, 1]]
    assert rows(lines.where(lines.ids == 0)) == [[], [0], [], [], []]
    assert rows(lines.expand(number([[], ["x", "y"]])[0])) == [[], [0, 1], [], [0, 1], []]
    assert lines.sums(np.array([1, 2, 4])).tolist() == [0, 3, 0, 4, 0]


def test_words():
    lines = ["Ẹ̀kọ́, ng'ombe?", "", "(eko)"]
    assert spelt(Words.of(lines)) == [["Ẹ̀kọ́", "ng'ombe"], [], ["eko"]]
    plain = Words.of(lines, signs=True).respelt(lambda text: strip_marks(text.lower()))
    assert spelt(plain) == [["eko", "ng'ombe", "?"], [], ["eko", "(", ")"]]
    assert plain.vocabulary.count("eko") == 1


def test_forms_of_a_word_share_a_stem_and_common_words_stay_whole():
    forms = ["ngifundile", "bayafunda", "sizofundisa", "umfundi"]
    others = ["ngihambile", "bayahamba", "sizohambisa", "umhambi", "ukufunda"]
    units = list(map(set, rows(stems(spell(forms + others), np.array([1] * 8 + [50])))))
    assert len(set.intersection(*units[:4])) == 1
    assert not set.intersection(*units[:5])
    assert len(units[8]) == 1 and not units[8] & set.union(*units[:8])
