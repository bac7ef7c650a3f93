"""Words as an ARPA file names them. A literal `<s>` in the text is a word, and is written `\\<s>`."""

import re
from unicodedata import normalize

import numpy as np

from ulimi.jit import Array
from ulimi.ngram.vocabulary import CONTROLS, Vocabulary

CONTROL_NAMES = ("<pad>", "<unk>", "<s>", "</s>")
_LIKE_A_CONTROL = re.compile(r"\\*(?:<unk>|<UNK>|<s>|</s>)")


def escaped(vocabulary: Vocabulary, ids: Array | None = None) -> list[str]:
    names = vocabulary.words(ids)
    names = [f"\\{name}" if name[-1:] == ">" and _LIKE_A_CONTROL.fullmatch(name) else name for name in names]
    ids = np.arange(CONTROLS) if ids is None else ids
    for place in np.flatnonzero(ids < CONTROLS).tolist():
        names[place] = CONTROL_NAMES[ids[place]]
    return names


def control_id(name: str) -> int | None:
    name = "<unk>" if name == "<UNK>" else name
    return CONTROL_NAMES.index(name) if name in CONTROL_NAMES[1:] else None


def unescaped(names: list[str]) -> list[str]:
    """The words that names other than the controls' stand for, in NFC unless that would make two alike."""
    words = [name[1:] if _LIKE_A_CONTROL.fullmatch(name) else name for name in names]
    taken = set(words)
    for place, word in enumerate(words):
        if not word.isascii() and (composed := normalize("NFC", word)) not in taken:
            words[place] = composed
            taken.add(composed)
    return words
