"""The words that a network knows, and the vectors that it starts from."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ulimi.classify.bridge import Bridge
from ulimi.classify.material import Material
from ulimi.classify.neural import Vocabulary
from ulimi.classify.settings import NetworkSettings
from ulimi.embed import Space, Vectors, aligning, mapping, skipgram
from ulimi.embed.settings import AlignSettings, VectorSettings
from ulimi.embed.vectors import Matrix
from ulimi.lexicon import Words

logger = logging.getLogger(__name__)

WORDS_TO_READ = 6_000_000  # By skip-gram, in each language.
WORDS_A_MINUTE = 2_000_000  # Of `--minutes`, which leaves most of it to the network.
MOST_STOP_SHARE = 0.05  # Of a vocabulary: in a tiny one, the commonest words are all there is.
MOST_GIVEN_WORDS = 50_000  # Of given vectors, beyond the words of the texts.


@dataclass(frozen=True)
class WordSpace:
    vocabulary: Vocabulary
    vectors: Matrix
    details: dict[str, Any]


def build(
    material: Material,
    bridge: Bridge | None,
    given: Space | None,
    settings: NetworkSettings,
    minutes: float | None,
    seed: int,
) -> WordSpace:
    """With a `bridge`, two languages' vectors in one space."""
    languages = [material.language, material.second_language][: 2 if bridge else 1]
    corpora = [
        skipgram.split_words(lines, language, settings.marks)
        for lines, language in zip(_corpora(material, bridge), languages, strict=False)
    ]
    details: dict[str, Any] = {}
    if given:
        sides = [_trimmed(side, corpora, settings.marks) for side in given.sides]
    else:
        affordable = min(WORDS_TO_READ, int(minutes * WORDS_A_MINUTE)) if minutes else WORDS_TO_READ
        sides = [_learned(*both, settings, affordable, seed) for both in zip(corpora, languages, strict=True)]
        if bridge:
            links = aligning.link(sides[0], sides[1], bridge.entries(material.train))
            # None is held out: the entries also wrote any word-by-word text, so precision would flatter.
            options = AlignSettings(pull=settings.pull, held_out=0).model_dump()
            space, _, facts = aligning.aligned(sides[0], sides[1], links, **options, seed=seed)
            sides, details = list(space.sides), {"aligned_on": facts["entries"]}
            logger.info(f"Aligned the two languages' vectors on {facts['entries']:,} entries.")
    stop_words = sorted({word for corpus in corpora for word in _commonest(corpus, settings.stop_words)})
    vectors: dict[str, Matrix] = {"": np.zeros(settings.dimensions, np.float32)}
    # A spelling that both languages have keeps its vector from the one in which it ranks higher.
    for row in range(max(map(len, sides))):
        for side in sides:
            if row < len(side):
                vectors.setdefault(side.words[row], side.units[row])
    words = [word for word in vectors if word not in stop_words]
    vocabulary = Vocabulary(words, stop_words, material.language, settings.marks)
    return WordSpace(vocabulary, np.stack([vectors[word] for word in words]), details)


def _corpora(material: Material, bridge: Bridge | None) -> list[list[str]]:
    """All the text there is of each language, but for dev."""
    if bridge is None:
        return [[example.text for example in material.train] + material.unlabelled]
    first = [example.text for example in material.train if not example.second]
    second = [example.text if example.second else example.translation for example in material.train]
    if bridge.parallel:
        first, second = first + bridge.parallel.source, second + bridge.parallel.target
    return [first, second + material.unlabelled]


def _learned(
    corpus: Words, language: str | None, settings: NetworkSettings, words_to_read: int, seed: int
) -> Vectors:
    if settings.vector_epochs == 0:
        words = _commonest(corpus, int(np.count_nonzero(corpus.lines.counts > 1)) or 1, share=1)
        random = np.random.default_rng([seed, len(corpus.lines.ids)])
        return Vectors(words, random.standard_normal((len(words), settings.dimensions), np.float32), language)
    asked = VectorSettings(
        dimensions=settings.dimensions, epochs=settings.vector_epochs, window=settings.window
    )
    chosen = skipgram.suited(asked, len(corpus.lines.ids), words_to_read)
    logger.info(f"Learning vectors from {len(corpus.lines.ids):,} words, in {chosen.epochs} epochs.")
    # On one thread, so that the seed decides the result and a resumed run equals an unbroken one.
    learned = skipgram.learn(corpus, language, chosen, seed, threads=1)
    return replace(learned, matrix=mapping.centred(learned.matrix))


def _trimmed(given: Vectors, corpora: Sequence[Words], marks: bool) -> Vectors:
    """Spelt as the network spells, with the texts' own words wherever they rank."""
    commonest = skipgram.split_words(given.words[:MOST_GIVEN_WORDS], given.language, marks).vocabulary
    words = dict.fromkeys([*commonest, *(word for corpus in corpora for word in corpus.vocabulary)])
    found = {word: vector for word in words if (vector := given.vector(word)) is not None}
    return Vectors(list(found), np.stack(list(found.values())), given.language)


def _commonest(corpus: Words, count: int, share: float = MOST_STOP_SHARE) -> list[str]:
    order = np.argsort(-corpus.lines.counts, kind="stable")[: min(count, int(share * len(corpus.vocabulary)))]
    return [corpus.vocabulary[word] for word in order]
