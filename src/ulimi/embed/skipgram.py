"""Skip-gram with negative sampling, by gensim, on words that Ulimi has split."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ulimi.embed.settings import VectorSettings
from ulimi.embed.vectors import GRAM_LENGTHS, Vectors, bare, grams_of
from ulimi.errors import UlimiError
from ulimi.lexicon import Words
from ulimi.text import lower

WORDS_TO_READ = 20_000_000  # Over all epochs: a minute or so on one core.
LARGE_CORPUS = 2_000_000
LONGEST_LINE = 10_000  # gensim drops the rest of a longer line in silence.
BUCKETS_FOR_A_WORD = 20
MOST_BUCKETS = 2_000_000


def require_gensim() -> Any:
    try:
        import gensim.models
    except ImportError:
        raise UlimiError(
            'Training word vectors needs gensim. In Ulimi\'s source folder, run: pip install ".[vectors]"'
        ) from None
    return gensim.models


def split_words(lines: Sequence[str], language: str | None, marks: bool) -> Words:
    split = Words.of(lines)
    return split.respelt(partial(lower, lang=language) if marks else partial(bare, language=language))


def suited(settings: VectorSettings, words: int, words_to_read: int = WORDS_TO_READ) -> VectorSettings:
    """The settings with those left open filled in, for a corpus of this many words."""
    epochs = settings.epochs or min(max(round(words_to_read / max(words, 1)), 3), 30)
    min_count = settings.min_count or (5 if words > LARGE_CORPUS else 2)
    return settings.model_copy(update={"epochs": epochs, "min_count": min_count})


def learn(text: Words, language: str | None, settings: VectorSettings, seed: int, threads: int) -> Vectors:
    """`settings` are `suited`. The seed decides the result on one thread only."""
    models = require_gensim()
    kept = int(np.count_nonzero(text.lines.counts >= (settings.min_count or 1)))
    if kept < 2:
        raise UlimiError(
            f"Fewer than two words occur {settings.min_count} times, so there are no vectors to learn. "
            "Give more text."
        )
    tokens = np.array(text.vocabulary, object)[text.lines.ids].tolist()
    sentences = [
        tokens[at : min(at + LONGEST_LINE, end)]
        for start, end in pairwise(text.lines.starts.tolist())
        for at in range(start, end, LONGEST_LINE)
    ]
    options = {
        "sg": 1,
        "vector_size": settings.dimensions,
        "window": settings.window,
        "negative": settings.negatives,
        "epochs": settings.epochs,
        "min_count": settings.min_count,
        "alpha": settings.learning_rate,
        # In a small vocabulary every word is common, and nearly all the text would be skipped.
        "sample": settings.sample and max(settings.sample, 0.5 / kept),
        "seed": seed,
        "workers": threads,
    }
    if settings.subword:
        buckets = min(BUCKETS_FOR_A_WORD * kept, MOST_BUCKETS)
        lengths = {"min_n": GRAM_LENGTHS[0], "max_n": GRAM_LENGTHS[-1]}
        vectors = _with_grams(models.FastText(sentences, bucket=buckets, **lengths, **options).wv, language)
    else:
        learned = models.Word2Vec(sentences, **options).wv
        vectors = Vectors(list(learned.index_to_key), learned.vectors, language)
    if not np.isfinite(vectors.matrix).all():
        raise UlimiError("The vectors grew without bound. Give a lower --set learning_rate.")
    return vectors


def _with_grams(learned: Any, language: str | None) -> Vectors:
    """Keeps the n-grams that words share, by their letters, so that using them needs no gensim."""
    from gensim.models.fasttext import ft_hash_bytes

    counts = Counter(gram for word in learned.index_to_key for gram in grams_of(word))
    grams = [gram for gram, count in counts.items() if count > 1]
    buckets = [ft_hash_bytes(gram.encode()) % learned.bucket for gram in grams]
    matrix = np.concatenate([learned.vectors, learned.vectors_ngrams[buckets]])
    return Vectors(list(learned.index_to_key), matrix, language, grams)
