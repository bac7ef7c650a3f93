"""Decoding in CTranslate2 with int8 weights: the default on a CPU. It does not import PyTorch."""

import copy
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import ctranslate2

from ulimi.mt.engine import Bounds, Hypothesis, Search
from ulimi.segment import EOS

HYPOTHESES_PER_BATCH = 160


class CTranslate2Engine:
    """`appends_end` is for a model that does not end its sources itself. It never writes a `banned` piece."""

    def __init__(
        self,
        folder: Path,
        pieces: Sequence[str],
        threads: int | None = None,
        compute: str = "int8",
        *,
        end: int = EOS,
        appends_end: bool = False,
        banned: Sequence[str] = (),
    ) -> None:
        self.pieces, self.ids = pieces, {piece: index for index, piece in enumerate(pieces)}
        self.end, self.suffix, self.prefix = end, [pieces[end]] * appends_end, list[str]()
        self.banned = [[piece] for piece in banned]
        self.load = partial(
            ctranslate2.Translator, str(folder), compute_type=compute, intra_threads=1, max_queued_batches=-1
        )
        # Each thread takes its own batch, which is faster than sharing one.
        self.translator = cache(partial(self.load, inter_threads=threads or os.cpu_count() or 1))

    def starting_with(self, prefix: Sequence[str]) -> Self:
        """The same model, made to begin each translation with these pieces."""
        engine = copy.copy(self)
        engine.prefix, engine.banned = list(prefix), [one for one in self.banned if one[0] not in prefix]
        return engine

    def search(
        self, sources: Sequence[list[int]], bounds: Sequence[Bounds], repetition_penalty: float, how: Search
    ) -> list[list[Hypothesis]]:
        options: dict[str, Any] = {"beam_size": how.beam, "num_hypotheses": how.beam}
        if how.temperature is None:
            translator = self.translator()
        else:
            # Each worker thread reads the seed once, so a repeatable sample needs one new worker.
            ctranslate2.set_random_seed(how.seed)
            translator = self.load(inter_threads=1)
            top = min(how.top, len(self.pieces))
            options = {"beam_size": 1, "sampling_topk": top, "sampling_temperature": how.temperature}

        # CTranslate2 has one pair of bounds for a batch, so only sentences with the same bounds share one.
        groups = defaultdict(list)
        for index, own in enumerate(bounds):
            groups[own].append(index)
        pending: dict[int, Any] = {}
        for (least, most), group in sorted(groups.items(), reverse=True):
            results = translator.translate_batch(
                [[self.pieces[piece] for piece in sources[index]] + self.suffix for index in group],
                [self.prefix] * len(group) if self.prefix else None,
                max_batch_size=max(1, HYPOTHESES_PER_BATCH // options["beam_size"]),
                max_input_length=0,
                min_decoding_length=least + len(self.prefix),
                max_decoding_length=most + len(self.prefix),
                repetition_penalty=repetition_penalty,
                suppress_sequences=self.banned,
                return_scores=True,
                return_end_token=True,
                asynchronous=True,
                **options,
            )
            pending.update(zip(group, results, strict=True))
        found = {index: self._hypotheses(result.result()) for index, result in pending.items()}
        return [found[index] for index in range(len(sources))]

    def _hypotheses(self, result: ctranslate2.TranslationResult) -> list[Hypothesis]:
        rows = [[self.ids[piece] for piece in pieces] for pieces in result.hypotheses]
        return [
            (row[len(self.prefix) : len(row) - (row[-1] == self.end)], mean * len(row))
            for row, mean in zip(rows, result.scores, strict=True)
        ]
