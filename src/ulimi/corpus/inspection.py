"""`ulimi corpus inspect`."""

import os
import shlex
import subprocess
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ulimi.corpus import findings
from ulimi.corpus.clean_files import settings_for
from ulimi.corpus.cleaning import screen
from ulimi.corpus.findings import Finding
from ulimi.corpus.inputs import Input, Reading, gather, read_references
from ulimi.corpus.measures import measure
from ulimi.corpus.profile import Profile
from ulimi.lexicon import Words
from ulimi.text import Paths, lower
from ulimi.text.files import format_suffix, read_text

SHOWN_OF_A_KIND = 6


@dataclass(frozen=True)
class Inspection:
    lines: int  # A pair counts once.
    sides: list[Profile]
    labels: dict[str, int]
    findings: list[Finding]
    commands: list[str]  # They mend what can be mended.

    @property
    def words(self) -> int:
        return sum(side.words for side in self.sides)

    def as_dict(self) -> dict[str, Any]:
        return {"lines": self.lines, "words": self.words} | asdict(self)

    def summary(self) -> str:
        report = [side.summary() for side in self.sides]
        if self.labels:
            report.append("Labels: " + ", ".join(f"{name} {count:,}" for name, count in self.labels.items()))
        report.append("\nFound:" if self.findings else "\nFound nothing wrong.")
        alike: dict[tuple[str, str], list[Finding]] = {}
        for finding in self.findings:
            alike.setdefault((finding.kind, finding.file), []).append(finding)
        for (kind, file), found in alike.items():
            report += [f"  {finding}" for finding in sorted(found, key=lambda f: -f.count)[:SHOWN_OF_A_KIND]]
            if len(found) > SHOWN_OF_A_KIND:
                report.append(
                    f"  {file}: {len(found) - SHOWN_OF_A_KIND} more of the kind '{kind}' are in --json"
                )
        if self.commands:
            report += ["\nTo mend it:", *(f"  {command}" for command in self.commands)]
        return "\n".join(report)


def inspect(
    files: Paths | None = None,
    *,
    lines: Iterable[str] | None = None,
    pairs: Iterable[tuple[str, str]] | None = None,
    against: Paths = (),
    lang: str | None = None,
    source: str | None = None,
    target: str | None = None,
    columns: Sequence[str] = (),
    label: str | None = None,
    encoding: str | None = None,
) -> Inspection:
    """Describe each input and find its faults, and its overlap with the other inputs and with `against`."""
    reading = Reading(lang, source, target, columns, label, encoding)
    lines = lines if lines is None or isinstance(lines, str) else list(lines)
    pairs = None if pairs is None else list(pairs)
    inputs = gather(files, lines, pairs, reading)
    everything = inputs + read_references(against, reading)
    measures = [[measure(side) for side in read.sides] for read in everything]
    profiles: list[Profile] = []
    found = list(findings.normal_form_findings("text in memory", lines or list(map(" ".join, pairs or ()))))
    commands = []
    for position, read in enumerate(inputs):
        faults: list[Finding] = []
        leaking: list[Path] = []
        for place, other in enumerate(everything):
            # Of two inputs, the larger is taken for the training text, which is the one to give way.
            if place >= len(inputs) or (len(other), -place) < (len(read), -position):
                leaks = list(findings.leak_findings(read, measures[position], other, measures[place]))
                faults += leaks
                leaking += other.paths if leaks else ()
        faults += _normal_forms(read, encoding)
        faults += findings.cleaning_findings(
            read, screen(read.sides, read.languages, (), settings_for([read]))
        )
        faults += findings.placeholder_findings(read, measures[position])
        faults += findings.label_findings(read, measures[position][0])
        for side, (name, language) in enumerate(zip(read.names, read.languages, strict=True)):
            words = Words.of(read.sides[side]).respelt(partial(lower, lang=language))
            profiles.append(Profile.of(name, language, read.sides[side], words))
            faults += findings.writing_findings(read, side, words)
        if read.paths and any(fault.mendable for fault in faults):
            out = "cleaned" if len(inputs) == 1 else f"cleaned-{position + 1}"
            commands.append(_command(read, reading, faults, leaking, out))
        found += faults
    labels = Counter(name for read in inputs for name in read.labels or () if name)
    return Inspection(sum(map(len, inputs)), profiles, dict(labels.most_common()), found, commands)


def _normal_forms(read: Input, encoding: str | None) -> Iterator[Finding]:
    for path in read.paths:
        # A pipe cannot be read twice, and a workbook has no lines.
        if path.is_file() and format_suffix(path) != ".xlsx":
            stored = read_text(path, encoding).removesuffix("\n").split("\n")
            yield from findings.normal_form_findings(str(path), stored)


def _command(read: Input, reading: Reading, faults: list[Finding], leaking: list[Path], out: str) -> str:
    words = ["ulimi", "corpus", "clean", *map(str, read.paths), "--out", out, *reading.arguments()]
    for path in dict.fromkeys(leaking):
        words += ["--exclude", str(path)]
    if any(fault.kind == "tokenised" for fault in faults):
        words += ["--set", "undo_tokenising=true"]
    return command_line(words)


def command_line(words: list[str]) -> str:
    """Quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
