"""Learning and loading a segmenter of any method."""

import json
import logging
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from ulimi import store
from ulimi.errors import UlimiError, unknown_name
from ulimi.segment.base import NEVER_LEARNED, SPACE, VOCABULARY_FILE, Segmenter, reserved_pieces
from ulimi.segment.lookup import LookupSegmenter, learn_characters, learn_words
from ulimi.segment.morfessor import text_model
from ulimi.segment.subword import MODEL_FILE, SubwordSegmenter, learn_subwords
from ulimi.text import StrPath

logger = logging.getLogger(__name__)

METHODS = ("word", "char", "bpe", "unigram", "morfessor")


def learn(
    lines: Iterable[str],
    *,
    method: str = "bpe",
    size: int | None = None,
    symbols: Sequence[str] = (),
    threads: int | None = None,
    seed: int = 1,
    counts: str = "types",
    corpus_weight: float = 1.0,
) -> Segmenter:
    """Learn a segmenter from lines in memory.

    `size` counts every id, and follows from the corpus if it is not given. Each of `symbols` is a character
    that gets an id, seen or not, and never merges with a neighbour. `seed`, `counts` and
    `corpus_weight` are Morfessor's. Unigram's sums are rounded differently with another number of `threads`.
    """
    if method not in METHODS:
        raise unknown_name("segmentation method", method, METHODS)
    symbols = list(dict.fromkeys(symbols))
    if any(len(symbol) != 1 or symbol == " " or NEVER_LEARNED.match(symbol) for symbol in symbols):
        raise ValueError(f"Symbols must be single characters, and not white space or {SPACE}: {symbols}")
    texts = [text for line in lines if line.strip() for text in NEVER_LEARNED.split(f" {line}")]
    if not texts:
        raise UlimiError(
            "There is no text to learn a segmenter from. Give at least one line with a word in it."
        )

    alphabet = sorted(set("".join(texts)).difference(symbols))
    smallest = len(reserved_pieces(symbols)) + len(alphabet)
    allowed = size and max(size, smallest)
    segmenter: Segmenter
    if method == "char":
        segmenter = learn_characters(alphabet, symbols)
    elif method == "word":
        segmenter = learn_words(texts, alphabet, allowed, symbols)
    elif method == "morfessor":
        from ulimi.segment.morfessor.segmenter import MorphSegmenter, analyse

        segmenter = MorphSegmenter.of(
            analyse(texts, symbols, counts, corpus_weight, seed), alphabet, allowed, symbols
        )
    else:
        allowed = allowed or smallest + _subwords_for(texts)
        segmenter = learn_subwords(texts, method, allowed, symbols, threads or os.cpu_count() or 1)

    if size is not None and len(segmenter) > size:
        logger.warning(f"{size:,} pieces cannot hold this alphabet and the bytes; using {len(segmenter):,}.")
    elif size is not None and len(segmenter) < size:
        logger.info(f"This text allows only {len(segmenter):,} {method} pieces of the {size:,} asked for.")
    return segmenter


def _subwords_for(texts: Sequence[str]) -> int:
    """Vocabulary grows as about the square root of a corpus (Heaps' law): 8,000 for a million words."""
    words = sum(text.count(" ") for text in texts)
    return min(round(8 * math.sqrt(words)), 32_000)


def load(folder: StrPath) -> Segmenter:
    """The segmenter in a folder: its own, or that of any model that holds one."""
    folder = Path(folder)
    saved_here = (folder / VOCABULARY_FILE).is_file()
    # A folder that `Segmenter.save` wrote has no manifest, and needs none.
    if (folder / store.MANIFEST_FILE).exists() or not saved_here:
        store.read_manifest(folder, verify=(VOCABULARY_FILE, MODEL_FILE, text_model.MODEL_FILE))
    if not saved_here:
        raise UlimiError(f"{folder} holds no segmenter. Make one with `ulimi segment train`.")
    try:
        saved = json.loads((folder / VOCABULARY_FILE).read_bytes())
        if saved["method"] in ("word", "char"):
            return LookupSegmenter(saved["method"], saved["pieces"])
        if saved["method"] == "morfessor":
            from ulimi.segment.morfessor.segmenter import MorphSegmenter

            return MorphSegmenter.load(folder, saved["pieces"])
        return SubwordSegmenter(saved["method"], (folder / MODEL_FILE).read_bytes())
    except (ValueError, KeyError, TypeError, RuntimeError, FileNotFoundError, UlimiError) as error:
        raise UlimiError(
            f"The segmenter in {folder} is damaged. Copy it again, or train it again."
        ) from error
