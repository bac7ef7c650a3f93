"""A donor's text, from its file to the form that is trained on."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from ulimi import store, text
from ulimi.errors import UlimiError
from ulimi.lm.donors.rules import NONE, SHIPPED, SUFFIX, Rules
from ulimi.lm.material import sample
from ulimi.lm.passage import Passage, read_passage

logger = logging.getLogger(__name__)

LEARN = "learn"
RULE_NAMES = (LEARN, NONE, *SHIPPED)
_LEARNING_WORDS = 300_000
_HEADER = "; How {name} was respelt. Edit a copy, and give it to --rules."


@dataclass(frozen=True)
class Donor:
    name: str
    passage: Passage
    rules: Rules | None  # None until they are learned

    @classmethod
    def read_all(
        cls,
        files: Sequence[Path],
        rules: Sequence[text.StrPath],
        columns: Sequence[str],
        encoding: str | None,
    ) -> list[Self]:
        if len(rules) not in (0, len(files)):
            raise UlimiError(
                f"There are {len(files)} donors and {len(rules)} --rules. Give one for each --donor, "
                f"in the same order: a file, a shipped name, `{LEARN}` or `{NONE}`."
            )
        read = [None if name == LEARN else Rules.read(name) for name in rules or [LEARN] * len(files)]
        passages = [read_passage(file, None, columns=columns, encoding=encoding) for file in files]
        return list(map(cls, (file.name for file in files), passages, read))

    def fingerprint(self) -> str:
        rules = [LEARN] if self.rules is None else self.rules.lines()
        return store.fingerprint(self.passage.lines, rules, [self.passage.language or ""])

    def respelt(self, target: Passage) -> "Respelt":
        lines, language = self.passage.lines, self.passage.language
        if not text.looks_tokenised(target.lines):
            lines = list(map(text.detokenise, lines))
        rules = self.rules
        if rules is None:
            from ulimi.lm.donors.learning import learn_rules

            ours, theirs = (sample(one, _LEARNING_WORDS).lines for one in (target, Passage(lines)))
            rules = learn_rules(ours, theirs, (target.language, language))
            logger.info(f"Learned {len(rules.rules)} rules to respell {self.name}.")
        passage = Passage.of(rules.respell(lines, language))
        if not passage:
            raise UlimiError(f"The rules leave nothing of {self.name}. Check those that remove letters.")
        words = _words(sample(target, _LEARNING_WORDS), target.language)
        before, after = _words(self.passage, language), _words(passage, target.language)
        coverage = [
            100 * sum(words[word] for word in held) / max(words.total(), 1) for held in (before, after)
        ]
        return Respelt(self.name, passage, rules, *coverage)


@dataclass(frozen=True)
class Respelt:
    name: str
    passage: Passage
    rules: Rules
    coverage_before: float  # the share of the target's running words that the donor holds, in percent
    coverage_after: float

    def record(self, folder: Path, number: int, weight: float | None) -> dict[str, Any]:
        """Write its rules into a model's folder, and return its details."""
        rules = f"donor-{number}{SUFFIX}"
        text.write_lines(folder / rules, [_HEADER.format(name=self.name), *self.rules.lines()])
        coverage = {
            "coverage_before": round(self.coverage_before, 2),
            "coverage_after": round(self.coverage_after, 2),
        }
        return {"file": self.name, "rules": rules, **coverage, "weight": weight and round(weight, 4)}


def _words(passage: Passage, language: str | None) -> Counter[str]:
    words = Counter[str]()
    for chunk, count in Counter(text.lower(" ".join(passage.lines), language).split()).items():
        for word in [chunk] if chunk.isalpha() else text.words(chunk):
            words[word] += count
    return words
