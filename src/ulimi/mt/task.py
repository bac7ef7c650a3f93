"""Translation as a task for the training loop."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ulimi.mt import metrics
from ulimi.mt.codec import Codec
from ulimi.mt.engine import Search
from ulimi.mt.network import Batch, Network
from ulimi.mt.settings import TranslatorSettings
from ulimi.mt.torch_engine import TorchEngine
from ulimi.mt.translator import Decoding, Translator
from ulimi.nn.packing import token_batches
from ulimi.text import Pairs


@dataclass
class TranslationTask:
    codec: Codec
    blend: csr_array | None  # what the embeddings share
    sources: Sequence[str]  # in the codec's form
    targets: Sequence[str]
    dev: Pairs
    decoding: Decoding
    settings: TranslatorSettings
    metric: str = "chrf"
    higher_is_better: bool = True

    def batches(self, random: np.random.Generator) -> list[Batch]:
        sources, targets = (
            self.codec.ids(side, self.settings.bpe_dropout, int(random.integers(2**31)))
            for side in (self.sources, self.targets)
        )
        # Joined pairs teach the model to go on to the end of a source longer than most that it has seen.
        order = random.permutation(len(sources)).tolist()
        joined = int(self.settings.joined * len(order)) // 2 * 2
        groups = [order[at : at + 2] for at in range(0, joined, 2)] + [[row] for row in order[joined:]]
        sources, targets = (
            [[unit for row in group for unit in side[row]] for group in groups] for side in (sources, targets)
        )
        lengths = np.array([len(target) + 1 for target in targets])
        return [
            Batch([sources[row] for row in rows], [targets[row] for row in rows])
            for rows in token_batches(lengths, self.settings.batch_tokens, random)
        ]

    def evaluate(self, model: Network) -> dict[str, float]:
        """Greedy chrF++. Dev loss turns upward long before translations stop improving."""
        baked = copy.deepcopy(model)
        baked.table.bake()
        engine, greedy = TorchEngine(baked, self.codec), Search(beam=1)
        translator = Translator(self.codec, engine, self.decoding, self.dev.source_language)
        return {"chrf": metrics.chrf(translator.translate(self.dev.source, greedy), [self.dev.target])}
