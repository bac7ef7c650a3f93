"""What joins the labelled language to a second one, and each text's version in that language."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

from ulimi import store, text
from ulimi.classify.examples import Example
from ulimi.embed.aligning import read_parallel
from ulimi.embed.vectors import bare, differ
from ulimi.errors import UlimiError
from ulimi.lexicon import Lexicon
from ulimi.lexicon.entries import Entry, mutual_entries, read_entries
from ulimi.text import Pairs

logger = logging.getLogger(__name__)

Languages = tuple[str | None, str | None]

TRANSLATED_WORDS = 400  # A translator gets this much of each text, which is more than a network reads.
PAIRED_WORDS = 40  # Further in, a text and its translation have drifted too far apart to teach words.
SAMPLED_TEXTS = 200
SAMPLED_PAIRS = 5000
RENDERINGS = 3  # The most translations that stand for one word.
LEAST_PROBABILITY = 0.05
LEAST_COVERAGE = 0.3


@dataclass(frozen=True)
class Bridge:
    """Pairs go from the labelled language to the second."""

    parallel: Pairs | None
    lexicon: Pairs | None
    translator: Path | None
    language: str | None
    second_language: str | None
    marks: bool

    @classmethod
    def read(
        cls,
        examples: Sequence[Example],
        parallel: Sequence[Path],
        lexicon: Path | None,
        translator: Path | None,
        languages: Languages,
        marks: bool,
        encoding: str | None,
    ) -> Self:
        sample = examples[:: 1 + len(examples) // SAMPLED_TEXTS]
        words = Counter(word for example in sample for word in text.words(bare(example.text)))
        pairs, entries = read_parallel(parallel, *languages, encoding), None
        if pairs:
            pairs = _directed(pairs, words, parallel[0])
            languages = _agreed(languages, (pairs.source_language, pairs.target_language), parallel[0])
        if translator:
            from ulimi.mt import directions

            offered = directions.directions_of(store.read_manifest(translator, "translator", verify=()))
            way = directions.choose(offered, *languages) if offered[1:] else offered[0]
            languages = _agreed(languages, way, translator)
        if lexicon:
            entries = _directed(read_entries(lexicon, *languages, encoding), words, lexicon)
            languages = _agreed(languages, (entries.source_language, entries.target_language), lexicon)
        return cls(pairs, entries, translator, *languages, marks)

    def fingerprints(self) -> dict[str, Any]:
        both = {"parallel": self.parallel, "lexicon": self.lexicon}
        data = {name: store.fingerprint(pairs.source, pairs.target) for name, pairs in both.items() if pairs}
        if self.translator:
            data["translator"] = store.read_manifest(self.translator, verify=()).identity
        return data

    def translated(self, examples: Sequence[Example], threads: int | None) -> list[Example]:
        """With a translation wherever one is lacking: by the translator, or else word by word."""
        rows = [row for row, example in enumerate(examples) if not (example.second or example.translation)]
        texts, result = [examples[row].text for row in rows], list(examples)
        if rows and self.translator:
            from ulimi import mt

            logger.info(f"Translating {len(rows):,} texts with {self.translator}.")
            leads = [_lead(line, TRANSLATED_WORDS) for line in texts]
            translator, greedy = mt.load(self.translator, threads=threads), mt.Search(beam=1)
            versions = translator.translate(leads, greedy, source=self.language, to=self.second_language)
        elif rows and (self.parallel or self.lexicon):
            versions = self._glossed(texts)
        else:
            return result
        for row, version in zip(rows, versions, strict=True):
            result[row] = examples[row]._replace(translation=version)
        return result

    def entries(self, examples: Sequence[Example]) -> list[Entry]:
        """Word pairs to align vectors on. With no lexicon or parallel text, the translations teach them."""
        listed = list(zip(self.lexicon.source, self.lexicon.target, strict=True)) if self.lexicon else []
        if self.parallel:
            return listed + mutual_entries(self._folded_parallel)
        leads = [
            (_lead(row.text, PAIRED_WORDS), _lead(row.translation, PAIRED_WORDS))
            for row in examples
            if row.translation
        ]
        return listed or mutual_entries(self._folded(Pairs.of(leads)))

    def _glossed(self, texts: Sequence[str]) -> list[str]:
        """Each word as its likely translations. An unknown one, often a name, stays as it is."""
        renderings: dict[str, list[str]] = defaultdict(list)
        if self.lexicon:
            folded = self._folded(self.lexicon)
            for word, other in dict.fromkeys(zip(folded.source, folded.target, strict=True)):
                renderings[word].append(other)
        split = [text.words(self._fold(line, self.language)) for line in texts]
        counts = Counter(chain(*split))
        if self.parallel:
            learned = Lexicon(self._folded_parallel)
            for word in counts.keys() - renderings.keys():
                found = learned.translations(word, RENDERINGS)
                least = max(LEAST_PROBABILITY, found[0][1] / 2) if found else 1
                renderings[word] = [other for other, probability in found if probability >= least]
        glosses = {word: " ".join(renderings[word][:RENDERINGS]) for word in counts if renderings[word]}
        coverage = sum(map(counts.__getitem__, glosses)) / max(counts.total(), 1)
        logger.info(f"Translated {len(texts):,} texts word by word, knowing {coverage:.0%} of their words.")
        if coverage < LEAST_COVERAGE:
            logger.warning("That is too few to expect much. Give more --parallel text or a larger --lexicon.")
        return [" ".join(glosses.get(word, word) for word in words) for words in split]

    @cached_property
    def _folded_parallel(self) -> Pairs:
        assert self.parallel is not None
        return self._folded(self.parallel)

    def _folded(self, pairs: Pairs) -> Pairs:
        source = [self._fold(line.strip(), self.language) for line in pairs.source]
        return replace(
            pairs,
            source=source,
            target=[self._fold(line.strip(), self.second_language) for line in pairs.target],
        )

    def _fold(self, line: str, language: str | None) -> str:
        return (text.lower if self.marks else bare)(line, language)


def _lead(line: str, words: int) -> str:
    return " ".join(line.split(maxsplit=words)[:words])


def _agreed(known: Languages, found: Languages, path: Path) -> Languages:
    if any(map(differ, known, found)):
        raise UlimiError(
            f"{path} goes from {found[0]} to {found[1]}, but the classifier goes from "
            f"{known[0] or 'its tables'} to {known[1] or 'another language'}. Check it, --lang and --to."
        )
    return known[0] or found[0], known[1] or found[1]


def _directed(pairs: Pairs, words: Counter[str], path: Path) -> Pairs:
    """With the side first that has the labelled texts' words, whichever way round the user gave it."""

    def likeness(side: list[str]) -> float:
        own = Counter(text.words(bare(" ".join(side[:: 1 + len(side) // SAMPLED_PAIRS]))))
        return sum((count * words[word]) ** 0.5 for word, count in own.items()) / max(own.total(), 1) ** 0.5

    ours, theirs = likeness(pairs.source), likeness(pairs.target)
    if not ours and not theirs:
        raise UlimiError(
            f"{path} has no word of the labelled texts. One of its two languages must be theirs."
        )
    return pairs if ours >= theirs else pairs.reversed()
