"""Decoding in CTranslate2 with int8 weights: the default on a CPU. It does not import PyTorch."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2

from ulimi.mt.codec import Codec
from ulimi.mt.engine import Bounds, Hypothesis, Search
from ulimi.segment import EOS

HYPOTHESES_PER_BATCH = 160


class CTranslate2Engine:
    def __init__(self, folder: Path, codec: Codec, threads: int | None = None, compute: str = "int8") -> None:
        self.folder, self.compute, self.pieces = folder, compute, codec.segmenter.pieces
        self.ids = {piece: index for index, piece in enumerate(self.pieces)}
        # These models are too small to share one batch between threads, so each thread takes its own.
        self.translator = self._load(threads or os.cpu_count() or 1)

    def search(
        self, sources: Sequence[list[int]], bounds: Sequence[Bounds], repetition_penalty: float, how: Search
    ) -> list[list[Hypothesis]]:
        translator = self.translator
        options: dict[str, Any] = {"beam_size": how.beam, "num_hypotheses": how.beam}
        if how.temperature is not None:
            # Each worker thread reads the seed once, so a repeatable sample needs one new worker.
            ctranslate2.set_random_seed(how.seed)
            translator = self._load(1)
            top = min(how.top, len(self.pieces))
            options = {"beam_size": 1, "sampling_topk": top, "sampling_temperature": how.temperature}

        # CTranslate2 has one pair of bounds for a batch, so only sentences with the same bounds share one.
        groups = defaultdict(list)
        for index, own in enumerate(bounds):
            groups[own].append(index)
        pending: dict[int, Any] = {}
        for (least, most), group in sorted(groups.items(), reverse=True):
            results = translator.translate_batch(
                [[self.pieces[piece] for piece in sources[index]] for index in group],
                max_batch_size=max(1, HYPOTHESES_PER_BATCH // options["beam_size"]),
                max_input_length=0,
                min_decoding_length=least,
                max_decoding_length=most,
                repetition_penalty=repetition_penalty,
                return_scores=True,
                return_end_token=True,
                asynchronous=True,
                **options,
            )
            pending.update(zip(group, results, strict=True))
        found = {index: self._hypotheses(result.result()) for index, result in pending.items()}
        return [found[index] for index in range(len(sources))]

    def _load(self, workers: int) -> ctranslate2.Translator:
        return ctranslate2.Translator(
            str(self.folder),
            compute_type=self.compute,
            inter_threads=workers,
            intra_threads=1,
            max_queued_batches=-1,
        )

    def _hypotheses(self, result: ctranslate2.TranslationResult) -> list[Hypothesis]:
        rows = [[self.ids[piece] for piece in pieces] for pieces in result.hypotheses]
        return [
            (row[:-1] if row[-1] == EOS else row, mean * len(row))
            for row, mean in zip(rows, result.scores, strict=True)
        ]
