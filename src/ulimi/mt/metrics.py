"""chrF++ and BLEU as sacreBLEU computes them, in NFC, with confidence intervals and a paired test.

`references` is always a list of whole translations, each with a line for every hypothesis.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ulimi import stats
from ulimi.errors import UlimiError
from ulimi.stats import Floats, Interval


@dataclass(frozen=True)
class Comparison:
    """A second system's scores, and by how much the first one leads it."""

    chrf: float
    bleu: float
    chrf_difference: float
    bleu_difference: float
    chrf_interval: Interval  # Of the difference.
    bleu_interval: Interval
    chrf_p_value: float
    bleu_p_value: float


@dataclass(frozen=True)
class Scores:
    """Scores in percent, with 95% intervals."""

    chrf: float
    bleu: float
    chrf_interval: Interval
    bleu_interval: Interval
    chrf_signature: str
    bleu_signature: str
    lines: int
    comparison: Comparison | None = None

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def summary(self) -> str:
        report = [
            f"chrF++ {self.chrf:5.1f}  {_between(self.chrf_interval)}  {self.chrf_signature}",
            f"BLEU   {self.bleu:5.1f}  {_between(self.bleu_interval)}  {self.bleu_signature}",
        ]
        if other := self.comparison:
            report += [
                f"The other system has chrF++ {other.chrf:.1f} and BLEU {other.bleu:.1f}. "
                "This one differs by:",
                _difference("chrF++", other.chrf_difference, other.chrf_interval, other.chrf_p_value),
                _difference("BLEU  ", other.bleu_difference, other.bleu_interval, other.bleu_p_value),
            ]
        return "\n".join(report)


def _between(interval: Interval) -> str:
    return "(95%: {:.1f} to {:.1f})".format(*interval)


def _difference(name: str, difference: float, interval: Interval, p_value: float) -> str:
    verdict = "significant" if p_value < 0.05 else "not significant"
    return f"{name} {difference:+5.1f}  {_between(interval)}  p = {p_value:.3f}, {verdict}"


def chrf(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """The corpus's chrF++ alone, for a quick check."""
    metric = _Metric("chrf", references)
    return metric.score(metric.statistics(hypotheses))


def line_chrf(hypotheses: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    """Each line's chrF++."""
    metric = _Metric("chrf", references)
    return metric(metric.statistics(hypotheses))


def score_lines(
    hypotheses: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    against: Sequence[str] | None = None,
    seed: int = stats.SEED,
) -> Scores:
    """Score a system's output, and compare it with a second system's if `against` is given."""
    scores: dict[str, Any] = {}
    comparison: dict[str, Any] = {}
    for name in ("chrf", "bleu"):
        metric = _Metric(name, references)
        ours = metric.statistics(hypotheses)
        estimate = stats.bootstrap(ours, metric, seed=seed)
        scores |= {
            name: estimate.score,
            f"{name}_interval": estimate.interval,
            f"{name}_signature": metric.signature,
        }
        if against is not None:
            theirs = metric.statistics(against)
            test = stats.paired_bootstrap(ours, theirs, metric, seed=seed)
            comparison |= {
                name: metric.score(theirs),
                f"{name}_difference": test.difference,
                f"{name}_interval": test.interval,
                f"{name}_p_value": test.p_value,
            }
    return Scores(
        **scores, lines=len(hypotheses), comparison=Comparison(**comparison) if comparison else None
    )


class _Metric:
    """A sacreBLEU metric in the two parts that resampling needs, reached as its own paired test does."""

    def __init__(self, name: str, references: Sequence[Sequence[str]]) -> None:
        # Slow to import, and translating does not need it.
        from sacrebleu.metrics.bleu import BLEU
        from sacrebleu.metrics.chrf import CHRF

        normal = [_nfc(reference) for reference in references]
        counts = [len(reference) for reference in normal]
        if not any(counts):
            raise UlimiError("There is nothing to score against. Give a reference with at least one line.")
        if len(set(counts)) > 1:
            found = " and ".join(f"{count:,}" for count in counts)
            raise UlimiError(f"The references have {found} lines. Give each one a line for every sentence.")
        self._lines = counts[0]
        # `force` only silences a warning that names one of sacreBLEU's options, which our users cannot give.
        self._metric = (
            CHRF(word_order=2, references=normal) if name == "chrf" else BLEU(force=True, references=normal)
        )
        self.signature = str(self._metric.get_signature())

    def statistics(self, hypotheses: Sequence[str]) -> Floats:
        if len(hypotheses) != self._lines:
            raise UlimiError(
                f"There are {len(hypotheses):,} translations for {self._lines:,} reference lines. "
                "Give one for each, blank lines included."
            )
        return np.array(self._metric._extract_corpus_statistics(_nfc(hypotheses), None), np.float64)

    def __call__(self, sums: Floats) -> list[float]:
        return [self._metric._compute_score_from_stats(row).score for row in sums.tolist()]

    def score(self, statistics: Floats) -> float:
        return self(statistics.sum(axis=0, keepdims=True))[0]


def _nfc(lines: Sequence[str]) -> list[str]:
    if isinstance(lines, str):
        raise TypeError("Give a list of lines, and references as a list of such lists.")
    return [unicodedata.normalize("NFC", line) for line in lines]
