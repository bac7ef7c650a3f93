"""Every figure of a report, as rows. The page, its charts and the CSV files all show these."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from ulimi.experiments.report import classes
from ulimi.experiments.report.classes import Row as Row
from ulimi.experiments.results import System, labelled
from ulimi.experiments.tasks import TASKS, merit

Figure = TypeVar("Figure")

SYSTEMS_SIDE_BY_SIDE = 3
FIGURES_SIDE_BY_SIDE = 3  # Each has an interval and a paired test beside it.
EXAMPLES_IN_A_GROUP = 4
EXAMPLE_WORDS = range(4, 31)  # Shorter lines are headings and dates that any system gets right.
EXCERPT_LETTERS = 300  # Of a text that is classified, which may be a whole article.


@dataclass(frozen=True)
class Section:
    """The systems scored on one test set. Each is tested against the first."""

    name: str
    systems: list[System]
    scores: list[Row]
    means: list[Row]
    examples: list[Row]
    classes: list[Row]
    confusion: list[Row]

    @classmethod
    def of(cls, name: str, systems: list[System]) -> Self:
        tables = _scores, _means, _examples, classes.class_scores, classes.confusion
        rows = (list(figures(systems)) for figures in tables)
        return cls(name, systems, *([{"test": name, **row} for row in table] for table in rows))

    @property
    def axes(self) -> list[str]:
        """The grid's keys that vary here, but for the seed."""
        keys = dict.fromkeys(key for system in self.systems for key in system.point if key != "seed")
        return [key for key in keys if len({str(system.point.get(key)) for system in self.systems}) > 1]


def sections(systems: Sequence[System]) -> list[Section]:
    if len({system.name for system in systems}) == 1 and all(system.point for system in systems):
        systems = [replace(system, name="") for system in systems]  # The grid alone tells them apart.
    groups: dict[str, list[System]] = defaultdict(list)
    for system in systems:
        groups[system.result.test_set].append(system)
    found: dict[str, Section] = {}
    for group in groups.values():
        steps = list(dict.fromkeys(system.test for system in group))
        stems = {step.partition("_")[0] for step in steps}  # `test` for `test_linear` and `test_siamese`.
        name = stems.pop() if len(stems) == 1 < len(steps) else ", ".join(steps)
        name += f" ({len(found) + 1})" * (name in found)  # A grid can give one step several test sets.
        if len({system.label for system in group}) < len(group):
            group = [replace(system, point=system.point | {"step": system.test}) for system in group]
        found[name] = Section.of(name, group)
    return list(found.values())


def headline(figures: list[Figure]) -> list[Figure]:
    """A system's figures if they fit in a row, and else the one that ranks it."""
    return figures if len(figures) <= FIGURES_SIDE_BY_SIDE else figures[:1]


def models(found: Sequence[Section]) -> list[System]:
    """Each model once, however often it was scored."""
    firsts: dict[str, System] = {}
    for section in found:
        for system in section.systems:
            firsts.setdefault(system.result.model, system)
    return list(firsts.values())


def curves(found: Sequence[Section]) -> Iterator[Row]:
    """Each model's training loss and dev scores."""
    for system in models(found):
        drawn = set()
        for entry in system.result.log:
            when = {key: entry[key] for key in ("step", "epoch", "seconds")}
            values = entry.get("dev", {}) | ({"loss": entry["loss"]} if "loss" in entry else {})
            for metric, value in values.items():
                # The last check also scores the raw weights, which are not on the averaged ones' curve.
                if (entry["step"], metric) not in drawn:
                    drawn.add((entry["step"], metric))
                    name, of_label, label = metric.partition(":")  # As in `recall:sports`.
                    row = {"system": system.label, "metric": name, **when, "value": value}
                    yield row | ({"label": label} if of_label else {})


def _scores(systems: list[System]) -> Iterator[Row]:
    first = systems[0]
    for system in systems:
        result = system.result
        tests = {} if system is first else TASKS[result.kind].paired_test(result, first.result)
        for metric, estimate in result.scores.items():
            row = {"system": system.label, "metric": metric, "score": estimate.score}
            row |= estimate.interval._asdict()
            if test := tests.get(metric):
                row |= {"against": first.label, "difference": test.difference, "p_value": test.p_value}
                row |= {"difference_low": test.interval.low, "difference_high": test.interval.high}
            row |= {"lines": len(result.sources), "seen": result.seen}
            if metric in result.unseen_scores:
                row["unseen_score"] = result.unseen_scores[metric]
            row["signature"] = result.signatures[metric]
            yield row | {f"grid.{key}": value for key, value in system.point.items()}
    for metric, score in first.result.baseline_scores.items():
        yield {"system": first.result.baseline, "metric": metric, "score": score, "baseline": True}


def _means(systems: list[System]) -> Iterator[Row]:
    """Over the runs that differ only in their seed."""
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    for system in systems:
        label = labelled(system.name, {key: value for key, value in system.point.items() if key != "seed"})
        for metric, estimate in system.result.scores.items():
            scores[label or "every run", metric].append(estimate.score)
    for (label, metric), values in scores.items():
        if len(values) > 1:
            spread = {"mean": statistics.fmean(values), "deviation": statistics.stdev(values)}
            yield {"system": label, "metric": metric, "seeds": len(values), **spread}


def _examples(systems: list[System]) -> Iterator[Row]:
    """The best system's best, middle and worst lines, beside the first system and the runners-up."""
    ranked = sorted(systems, key=lambda system: -merit(system.result))
    others = [system for system in ranked if system is not systems[0]]
    shown = [systems[0], *others[: SYSTEMS_SIDE_BY_SIDE - 1]]
    best = ranked[0].result
    sign = -1 if TASKS[best.kind].higher_is_better else 1
    sources, references = best.sources, best.references[0] if best.references else [None] * len(best.sources)
    distinct = {source: line for line, source in reversed(list(enumerate(sources))) if source.strip()}
    telling = [
        line
        for source, line in distinct.items()
        if sum(not word[0].isdigit() for word in source.split()) in EXAMPLE_WORDS
        and source != references[line]
    ]
    lines = telling if len(telling) >= 3 * EXAMPLES_IN_A_GROUP else list(distinct.values())
    lines.sort(key=lambda line: (sign * best.line_scores[line], line))
    count = min(EXAMPLES_IN_A_GROUP, max(1, len(lines) // 3))
    middle = max(count, (len(lines) - count) // 2)
    groups = {
        "best": lines[:count],
        "typical": lines[middle : middle + count],
        "worst": lines[middle + count :][::-1][:count],
    }
    for group, chosen in groups.items():
        for line in chosen:
            source = sources[line]
            if best.outputs_are_labels and len(source) > EXCERPT_LETTERS:
                source = source[:EXCERPT_LETTERS].rsplit(" ", 1)[0] + " …"
            row = {"group": group, "line": line + 1, "source": source, "reference": references[line]}
            for system in shown:
                outputs, score = system.result.outputs, system.result.line_scores[line]
                output = outputs[line] if outputs else None
                yield row | {"system": system.label, "output": output, "score": score}
