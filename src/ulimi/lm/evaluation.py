"""The figures of a language model on a test text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from ulimi import stats
from ulimi.jit import Array
from ulimi.lm.predictor import Predictor
from ulimi.lm.scores import Scores
from ulimi.ngram import EOS
from ulimi.stats import Floats, Interval


@dataclass(frozen=True)
class Evaluation:
    """A perplexity counts each line's end as a word. Rates are in percent."""

    bpc: float | None  # None if the model cannot spell
    bpc_interval: Interval | None
    baseline_bpc: float  # of this text's own letter frequencies
    perplexity: float  # of a word; an unknown one is priced as `<unk>`, or by its pieces
    perplexity_known: float  # with unknown words left out
    unit_perplexity: float
    oov_rate: float  # of words that need a unit which training never met
    unit_oov_rate: float
    coverage: dict[int, float]  # for each order, of the text's n-grams of units that the model stores
    lines: int
    words: int
    characters: int
    seen: int  # lines that the model trained on,
    unseen_bpc: float | None  # and its figure on the others, if there are both
    context: bool
    adapted: bool
    # Each line's numerator and denominator of each figure, for intervals and paired tests.
    statistics: dict[str, Array] = field(repr=False)

    @classmethod
    def of(cls, scores: Scores, predictor: Predictor, seen: Array, context: bool, adapted: bool) -> Self:
        table, spells = _statistics(scores, predictor), scores.units.spells
        if not spells:
            del table["bpc"]
        figures = {name: float(metric(name)(rows.sum(0, keepdims=True))[0]) for name, rows in table.items()}
        mixed = spells and seen.any() and not seen.all()
        return cls(
            bpc=figures.get("bpc"),
            bpc_interval=stats.bootstrap(table["bpc"], ratio).interval if spells else None,
            baseline_bpc=_letter_entropy(scores.passage.lines),
            **{name: figures[name] for name in _PLAIN_FIGURES},
            coverage={order: figures[f"coverage_{order}"] for order in range(1, predictor.order + 1)},
            lines=len(scores),
            words=len(scores.encoded.word_starts) - len(scores),
            characters=int(scores.passage.characters.sum()),
            seen=int(seen.sum()),
            unseen_bpc=float(ratio(table["bpc"][~seen].sum(0, keepdims=True))[0]) if mixed else None,
            context=context,
            adapted=adapted,
            statistics=table,
        )

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "statistics"}

    def summary(self) -> str:
        manner = " with context" * self.context + ", adapting as it reads" * self.adapted
        bits = "none: this model cannot spell out every text"
        if self.bpc_interval:
            low, high = self.bpc_interval
            bits = f"{self.bpc:.3f} (95%: {low:.3f} to {high:.3f})"
            bits += f"; letter frequencies give {self.baseline_bpc:.3f}"
        rows = {
            "Bits per character": bits,
            "Perplexity": f"{self.perplexity:,.1f} a word, "
            f"{self.perplexity_known:,.1f} without unknown words; "
            f"{self.unit_perplexity:,.2f} a unit",
            "Unknown words": f"{self.oov_rate:.2f}%",
            "Coverage": ", ".join(f"{order}-grams {share:.1f}%" for order, share in self.coverage.items()),
            "Seen in training": f"{self.seen:,} lines" * bool(self.seen)
            + (f"; the others get {self.unseen_bpc:.3f} bits per character" if self.unseen_bpc else ""),
        }
        table = [f"{name:20}{value}" for name, value in rows.items() if value]
        return "\n".join([f"{self.lines:,} lines, {self.words:,} words{manner}", *table])


_PLAIN_FIGURES = ("perplexity", "perplexity_known", "unit_perplexity", "oov_rate", "unit_oov_rate")


def ratio(sums: Floats) -> Floats:
    return sums[:, 0] / np.maximum(sums[:, 1], 1)


def metric(name: str) -> Callable[[Floats], Floats]:
    """How a figure follows from its summed statistics."""
    if "perplexity" in name:
        return lambda sums: 10 ** np.minimum(-ratio(sums), 300)
    return ratio if name == "bpc" else lambda sums: 100 * ratio(sums)


def _statistics(scores: Scores, predictor: Predictor) -> dict[str, Array]:
    ids, word_starts, line_starts = scores.encoded.ids, scores.encoded.word_starts, scores.encoded.line_starts
    words, units = (
        np.diff(np.searchsorted(starts, [*line_starts, len(ids)]))
        for starts in (word_starts, np.arange(len(ids)))
    )
    in_unknown = scores.unknown_words.repeat(np.diff(word_starts, append=len(ids)))
    unknown = np.add.reduceat(scores.unknown_words, words.cumsum() - words, dtype=float)
    table = {
        "bpc": (scores.by_line(scores.unit_bits), scores.passage.characters),
        "perplexity": (scores.log10, words),
        "perplexity_known": (scores.by_line(scores.unit_log10 * ~in_unknown), words - unknown),
        "unit_perplexity": (scores.log10, units),
        "oov_rate": (unknown, words - 1),
        "unit_oov_rate": (scores.by_line(~scores.known[ids]), units - 1),
    }
    longest = predictor.longest(ids) * scores.known[ids]
    for order in range(1, predictor.order + 1):
        # A line's start and end are part of its longer n-grams, but are not unigrams to be covered.
        covered = (longest >= order) & ((ids != EOS) | (order > 1))
        table[f"coverage_{order}"] = (
            scores.by_line(covered),
            np.maximum(units + 2 - order, 0) - 2 * (order == 1),
        )
    return {name: np.stack(columns, 1).astype(float) for name, columns in table.items()}


def _letter_entropy(lines: list[str]) -> float:
    counts = np.bincount(np.frombuffer("\n".join([*lines, ""]).encode("utf-32-le"), np.uint32))
    shares = counts[counts > 0] / counts.sum()
    return float(-shares @ np.log2(shares))
