"""Fitting a base model's vocabulary to the text: adding what it would lose, and dropping what is foreign."""

import logging
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ulimi import segment, text
from ulimi.pretrained.languages import TOKEN
from ulimi.pretrained.vocabulary import Vocabulary
from ulimi.segment.base import BYTE_PIECES, SPACE

logger = logging.getLogger(__name__)

# A piece stays if the text has each run of this many characters in it. That keeps words of the same
# languages that the text happens to lack, and with each piece all the parts that BPE builds it from.
RUN = 4
# With more pieces than this to a character, a tokenizer is spelling a language out.
SPELT_OUT = 0.45
SAMPLE_LINES = 2000


@dataclass(frozen=True)
class Adapted:
    vocabulary: Vocabulary
    origins: list[list[int]]  # For each piece, the base's rows whose mean it starts from; none for all.
    details: dict[str, Any]


def adapt(
    base: Vocabulary,
    texts: Sequence[Sequence[str]],
    *,
    tokens: Mapping[str, Sequence[str]] | None = None,
    trim: bool = True,
    new_pieces: int | None = 0,
) -> Adapted:
    """`texts` has each language's lines. `tokens` are special ones to add, with those that each starts from.

    A language that is being spelt out gets up to `new_pieces` subwords. None suits that to its text.
    """
    tokens, normaliser = tokens or {}, _lossless(base.specs[0]["normalizer"])
    lossless = type(base)([base.specs[0] | {"normalizer": normaliser}], base.roles)
    words = _as_pieces_are_written(
        lossless, {word for lines in texts for line in lines for word in line.split()}
    )
    model = base.specs[0]["model"]
    inner = model.get("continuing_subword_prefix") or ""
    characters = [] if model.get("byte_fallback") else sorted(set("".join(words)))
    lost = [
        mark + one for one in characters for mark in dict.fromkeys(["", inner]) if mark + one not in base.ids
    ]
    learned = [piece for lines in texts for piece in _subwords(base, lines, new_pieces)]
    added = [piece for piece in dict.fromkeys([*lost, *learned, *tokens]) if piece not in base.ids]
    kept = _native(base, words, inner) if trim else base.pieces
    # Marian has its padding last, and CTranslate2 counts on that.
    last = kept[-1:] if kept[-1] == base.roles["pad_token"] else []
    pieces = [*kept[: len(kept) - len(last)], *added, *last]
    specials = [*base.specials, *tokens]
    starts = {
        piece: [base.ids[one] for one in tokens[piece]] if piece in tokens else _likeness(base, piece, inner)
        for piece in added
    }
    origins = [starts[piece] if piece in starts else [base.ids[piece]] for piece in pieces]
    letters = sorted({piece.removeprefix(inner) for piece in lost})
    logger.info(
        f"Kept {len(kept):,} of the base's {len(base.pieces):,} pieces, and added {len(added):,}."
        + f" It would have lost these characters: {' '.join(filter(str.isprintable, letters[:60]))}"
        * bool(letters)
    )
    details = {
        "base_pieces": len(base.pieces),
        "kept_pieces": len(kept),
        "added_pieces": len(added),
        "added_characters": "".join(letters),
    }
    return Adapted(base.with_pieces(pieces, specials, normalizer=normaliser), origins, details)


def _lossless(normaliser: dict[str, Any] | None) -> dict[str, Any] | None:
    """NFC in place of NFKC and its kin, and no stripping of accents. An uncased model stays uncased."""
    if normaliser is None:
        return None
    if normaliser["type"] == "Sequence":
        return normaliser | {"normalizers": list(map(_lossless, normaliser["normalizers"]))}
    if normaliser["type"] == "BertNormalizer":
        return normaliser | {"strip_accents": False}
    return (
        {"type": "NFC"}
        if normaliser["type"] in ("Precompiled", "NFKC", "NFKD", "StripAccents")
        else normaliser
    )


def _as_pieces_are_written(vocabulary: Vocabulary, words: Iterable[str]) -> list[str]:
    tokenizer, joined = vocabulary.tokenizers[0], " " + " ".join(sorted(words))
    joined = tokenizer.normalizer.normalize_str(joined) if tokenizer.normalizer else joined
    if not tokenizer.pre_tokenizer:
        return joined.split()
    return [word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(joined)]


def _native(base: Vocabulary, words: Sequence[str], inner: str) -> list[str]:
    runs = {
        word[at : at + length]
        for word in set(map(str.casefold, words))
        for length in range(2, RUN + 1)
        for at in range(len(word))
    }
    needed, special = {*base.roles.values(), *BYTE_PIECES}, set(base.specials)

    def stays(piece: str) -> bool:
        if piece in needed or piece in special:
            return piece in needed or bool(TOKEN.fullmatch(piece))
        spelt = piece.removeprefix(inner) or piece
        folded = spelt.casefold()
        return len(spelt) == 1 or all(
            folded[at : at + RUN] in runs for at in range(max(len(folded) - RUN + 1, 1))
        )

    return list(filter(stays, base.pieces))


def _subwords(base: Vocabulary, lines: Sequence[str], most: int | None) -> list[str]:
    """They make its sentences several times shorter. Only a unigram tokenizer takes new ones as they are."""
    sample = lines[:: len(lines) // SAMPLE_LINES + 1]
    if most == 0 or base.specs[0]["model"]["type"] != "Unigram":
        return []
    if sum(map(len, base.encode(sample))) < SPELT_OUT * sum(map(len, sample)):
        return []
    size = (
        len(BYTE_PIECES)
        + len(set("".join(lines)))
        + 10
        + (most or round(2 * math.sqrt(sum(map(len, lines)))))
    )
    learned = segment.learn(list(lines), method="bpe", size=size).texts
    return [piece.replace(" ", SPACE) for piece in learned if len(piece) > 1][:most]


def _likeness(base: Vocabulary, piece: str, inner: str) -> list[int]:
    """The base's pieces for the same letters, without their marks where it lacks those."""
    spelt, unknown, bare = piece.removeprefix(inner), base.role("unk"), base.ids.get(SPACE)
    forms = [spelt.replace(SPACE, " ").strip()]
    for ids in base.encode([*forms, text.strip_marks(forms[0])]):
        if ids and unknown not in ids:
            plain = base.pieces[ids[0]].removeprefix(SPACE)
            if not spelt.startswith(SPACE) and plain in base.ids:  # It is not a word's start.
                ids[0] = base.ids[plain]
            return [one for one in ids if one != bare] or ids
    return []
