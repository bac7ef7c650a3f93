"""BPE and unigram, learned and applied by SentencePiece."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from ulimi.segment.base import BOS, EOS, PAD, SPACE, UNK, Segmenter
from ulimi.text import StrPath

if TYPE_CHECKING:
    from ulimi.segment.dropout import MergeTable

MODEL_FILE = "segmenter.model"

_MOST_PIECES = 1 << 24  # More than any corpus allows. The trainer cannot parse a number beyond 32 bits.
# The trainer skips long lines and aborts on long words, so it gets text in parts, cut before a space.
_PART = re.compile(r".{1,1000}(?= |$)|.{1000}")


class SubwordSegmenter(Segmenter):
    def __init__(self, method: str, model: bytes) -> None:
        self._model = model
        self._processor = SentencePieceProcessor(model_proto=model)
        super().__init__(method, self._processor.id_to_piece(list(range(len(self._processor)))))

    def save(self, folder: StrPath) -> None:
        super().save(folder)
        Path(folder, MODEL_FILE).write_bytes(self._model)

    def _encode(self, texts: list[str]) -> list[list[int]]:
        rows: list[list[int]] = self._processor.encode(texts, num_threads=1)
        for index, text in enumerate(texts):
            if SPACE in text:  # SentencePiece would take it for a space.
                rows[index], *rest = self._processor.encode(text.split(SPACE), num_threads=1)
                for row in rest:
                    rows[index] += self._as_bytes(SPACE) + row
        return rows

    def _sample(self, texts: list[str], dropout: float, seed: int) -> list[list[int]]:
        return self._merges.sample(texts, dropout, seed)

    @cached_property
    def _merges(self) -> "MergeTable":
        from ulimi.segment.dropout import MergeTable  # Numba is slow to import, and only training needs it.

        return MergeTable(self._ids_by_text, self.byte_ids.start)


def learn_subwords(
    texts: Iterable[str], method: str, size: int, symbols: Sequence[str], threads: int
) -> SubwordSegmenter:
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=(part for text in texts for part in _PART.findall(text)),
        model_writer=model,
        model_type=method,
        vocab_size=min(size, _MOST_PIECES),
        hard_vocab_limit=False,
        user_defined_symbols=list(symbols),
        pad_id=PAD,
        unk_id=UNK,
        bos_id=BOS,
        eos_id=EOS,
        # These five leave the text exactly as it is.
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        add_dummy_prefix=False,
        character_coverage=1.0,
        byte_fallback=True,
        # A number never seen in training is then made of pieces that were.
        split_digits=True,
        num_threads=threads,
        minloglevel=2,
    )
    return SubwordSegmenter(method, model.getvalue())
