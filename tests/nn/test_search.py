"""Search on a model that is a table: the next token depends on the sentence and the last two tokens."""

import itertools
from collections import Counter

import pytest
import torch

from ulimi.nn.search import beam_search, sample

END = 0


class Table:
    def __init__(self, tables):
        self.tables, self.before = tables, torch.ones(len(tables), dtype=torch.long)

    def step(self, tokens):
        scores, self.before = self.tables[torch.arange(len(tokens)), self.before, tokens], tokens
        return scores

    def select(self, hypotheses, sentences):
        self.tables, self.before = self.tables[hypotheses], self.before[hypotheses]


def tables(count, size, seed):
    return (
        2 * torch.randn(count, size, size, size, generator=torch.Generator().manual_seed(seed))
    ).log_softmax(-1)


def plain_beam(table, limit, beam):
    alive, finished = [([1, 1], 0.0)], []
    while len(finished) < beam:
        options = [
            ([*ids, token], score + table[ids[-2], ids[-1], token].item())
            for (ids, score), token in itertools.product(alive, range(len(table)))
        ]
        options.sort(key=lambda option: -option[1])
        finished += [(ids, score) for ids, score in options[:beam] if ids[-1] == END or len(ids) == limit + 2]
        alive = [option for option in options if option[0][-1] != END][:beam]
    return [([token for token in ids[2:] if token != END], score) for ids, score in finished]


@pytest.mark.parametrize("beam", [1, 2, 4])
@pytest.mark.parametrize("seed", range(3))
def test_batched_search_equals_a_plain_one(beam, seed):
    model, limits = tables(6, 9, seed), [1, 3, 12, 5, 30, 2]
    found = beam_search(Table(model), torch.ones(6, dtype=torch.long), END, limits, beam)
    for table, limit, hypotheses in zip(model, limits, found, strict=True):
        expected = plain_beam(table, limit, beam)
        assert [ids for ids, _ in hypotheses] == [ids for ids, _ in expected]
        assert [score for _, score in hypotheses] == pytest.approx([score for _, score in expected], abs=1e-4)


def test_samples_follow_the_tempered_likeliest_tokens():
    model = torch.tensor([0.05, 0.15, 0.5, 0.3]).log().expand(4000, 4, 4, 4)
    found = sample(Table(model), torch.ones(4000, dtype=torch.long), END, [1] * 4000, 0.5, 2, seed=1)
    counts = Counter(ids[0] for [(ids, _)] in found)
    assert set(counts) == {2, 3}
    assert counts[2] / 4000 == pytest.approx(0.25 / (0.25 + 0.09), abs=0.03)
