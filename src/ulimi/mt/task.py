"""Translation as a task for the training loop."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ulimi.mt import mixture
from ulimi.mt.codec import Codec
from ulimi.mt.directions import targets_of
from ulimi.mt.lesson import Lesson
from ulimi.mt.mixture import Batch, Pool
from ulimi.mt.network import Network
from ulimi.mt.route import Decoding, OwnRoute
from ulimi.mt.settings import TranslatorSettings
from ulimi.mt.torch_engine import TorchEngine
from ulimi.mt.translator import Translator
from ulimi.text import Direction


@dataclass
class TranslationTask:
    lesson: Lesson
    codec: Codec
    blend: csr_array | None  # what the embeddings share
    pools: Sequence[Pool]
    forms: Sequence[tuple[Sequence[str], Sequence[str]]]  # each pool's text, for cutting anew
    decodings: Mapping[Direction, Decoding]
    settings: TranslatorSettings
    metric: str = "chrf"
    higher_is_better: bool = True

    def batches(self, random: np.random.Generator) -> list[Batch]:
        settings, pools = self.settings, list(self.pools)
        for number, sides in enumerate(self.forms if settings.bpe_dropout else ()):
            cut = [self.codec.ids(side, settings.bpe_dropout, int(random.integers(2**31))) for side in sides]
            pools[number] = pools[number]._replace(sources=cut[0], targets=cut[1])
        times = mixture.repeats(pools, settings.temperature, self.lesson.synthetic_share)
        return mixture.batches(
            pools,
            times,
            settings.batch_tokens,
            random,
            joined=settings.joined,
            by_length=settings.arch == "rnn",
        )

    def evaluate(self, model: Network) -> dict[str, float]:
        baked, targets = copy.deepcopy(model), targets_of(self.decodings)
        baked.table.bake()
        routes = {
            one: OwnRoute(
                self.codec, TorchEngine(baked, self.codec, targets.index(one.target)), decoding, one.target
            )
            for one, decoding in self.decodings.items()
        }
        return self.lesson.dev_scores(Translator(routes))
