"""A language model of any kind: what `ulimi.load` returns, and its folder."""

import json
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ulimi import store, text
from ulimi.errors import UlimiError
from ulimi.jit import Array
from ulimi.lm import cache, sampling
from ulimi.lm.evaluation import Evaluation
from ulimi.lm.mixture import IDS_FILE, Mixture, Part, part_folder
from ulimi.lm.ngrams import NGRAMS_FILE, Ngrams
from ulimi.lm.passage import Passage
from ulimi.lm.predictor import Cursor, Predictor
from ulimi.lm.scores import Detail, Scores
from ulimi.lm.suggesting import Suggester, Suggestion
from ulimi.lm.units import Units, load_units
from ulimi.ngram import BackoffModel
from ulimi.store.arrays import map_arrays, write_arrays

logger = logging.getLogger(__name__)

KIND = "language model"
PREDICTOR_FILE = "predictor.json"
SEEN_FILE = "seen.safetensors"
HISTORY_WORDS = 60  # Of the text before a suggestion. More would only make a keyboard slow.
LONGEST_TYPED = 100


@dataclass(frozen=True)
class LanguageModel:
    units: Units
    predictor: Predictor
    known: Array  # Whether training met each unit.
    line_hashes: Array  # Of the training text.

    def __repr__(self) -> str:
        return f"<language model over {len(self.units):,} {self.units.method} units>"

    def score(self, lines: str | Iterable[str], *, context: bool = False, adapt: bool = False) -> Scores:
        """Each line's score, and its words' and units'.

        With `context` a neural model reads on from the lines before. With `adapt` any model learns from them.
        """
        passage = Passage.of([lines] if isinstance(lines, str) else lines, keep_blank=True)
        return self.score_passage(passage, context, adapt)

    def score_passage(self, passage: Passage, context: bool = False, adapt: bool = False) -> Scores:
        passage = self.units.as_read(passage)
        encoded = self.units.encode(passage)
        log10 = self.predictor.log10(encoded.ids, context or adapt)
        detail = Detail(passage, encoded, cache.adapted(encoded.ids, log10) if adapt else log10)
        return Scores(self.units, self.known, lambda: detail)

    def evaluate(self, lines: Iterable[str], *, context: bool = False, adapt: bool = False) -> Evaluation:
        """Bits per character, perplexity, unknown words and coverage. Blank lines are left out."""
        return self.evaluate_passage(Passage.of(lines), context, adapt)

    def evaluate_passage(self, passage: Passage, context: bool = False, adapt: bool = False) -> Evaluation:
        if not passage:
            raise UlimiError("There is no text to score. Give at least one line with a word in it.")
        if context and not adapt and not self.predictor.uses_context:
            logger.info(
                "An n-gram model reads one line at a time, so --context changes nothing. --adapt does."
            )
        scores, seen = self.score_passage(passage, context, adapt), np.isin(passage.hashes, self.line_hashes)
        return Evaluation.of(
            scores, self.predictor, seen, (context or adapt) and self.predictor.uses_context, adapt
        )

    def suggest(self, typed: str, count: int = 5) -> list[Suggestion]:
        """Completions of the last word, or if `typed` is empty or ends in a space, the next words."""
        _require_positive(count=count)
        line = typed.replace("\r", "\n").rpartition("\n")[2]
        before, _, last = (text.normalise(line) + " " * line[-1:].isspace()).rpartition(" ")
        last = self.units.as_read(Passage([last])).lines[0]
        if len(last) > LONGEST_TYPED:
            return []
        return self._suggester.suggest(self._after(" ".join(before.split()[-HISTORY_WORDS:])), last, count)

    def generate(
        self,
        prompt: str = "",
        *,
        count: int = 1,
        words: int = 100,
        temperature: float = 1.0,
        top: int | None = None,
        seed: int = 1,
    ) -> list[str]:
        """Lines that begin with `prompt`, each unit drawn from the `top` likeliest."""
        _require_positive(count=count, words=words, temperature=temperature, top=top or 1)
        prompt = text.normalise(prompt)
        return sampling.sample(self._after(prompt), self.units, prompt, count, words, temperature, top, seed)

    def save(self, folder: Path) -> None:
        self.units.save(folder)
        write_arrays(folder / SEEN_FILE, {"known": self.known, "line_hashes": self.line_hashes})
        (folder / PREDICTOR_FILE).write_text(json.dumps(self.predictor.save(folder), indent=2))

    def _after(self, line: str) -> Cursor:
        return self.predictor.begin(self.units.encode(self.units.as_read(Passage([line]))).ids[:-1])

    @cached_property
    def _suggester(self) -> Suggester:
        return Suggester(self.units)


def load(folder: text.StrPath, *, device: str | None = None, threads: int | None = None) -> LanguageModel:
    """The language model in a folder. Only one with a network in it imports PyTorch."""
    folder = Path(folder)
    store.read_manifest(folder, KIND)
    predictor = _load_predictor(folder, json.loads((folder / PREDICTOR_FILE).read_bytes()), device, threads)
    return LanguageModel(load_units(folder), predictor, **map_arrays(folder / SEEN_FILE))


def _load_predictor(
    folder: Path, saved: dict[str, Any], device: str | None, threads: int | None
) -> Predictor:
    if saved["type"] == "ngram":
        return Ngrams(BackoffModel.load(folder / NGRAMS_FILE), threads)
    if saved["type"] == "mixture":
        parts = [(part_folder(folder, number), part) for number, part in enumerate(saved["parts"], 1)]
        return Mixture(
            [
                Part(
                    _load_predictor(own, part, device, threads), part["weight"], **map_arrays(own / IDS_FILE)
                )
                for own, part in parts
            ]
        )
    from ulimi.lm.neural.predictor import Neural

    return Neural.load(folder, saved, device, threads)


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not 0 < value < float("inf"):
            raise UlimiError(f"--{name} must be a number above zero, not {value}.")
