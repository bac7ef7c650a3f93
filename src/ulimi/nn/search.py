"""Batched beam search and sampling, for any model that can take one step."""

import math
from collections.abc import Callable
from typing import Protocol

import torch
from torch import Tensor

# The tokens without the end mark, and their summed log-probability with it.
Hypothesis = tuple[list[int], float]


class Decoding(Protocol):
    """A model part-way through a batch of sentences."""

    def step(self, tokens: Tensor) -> Tensor:
        """(hypotheses,) latest tokens to (hypotheses, vocabulary) log-probabilities of the next."""

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        """Go on with these hypotheses and, if some sentences are done, with these sentences."""


def beam_search(
    model: Decoding, first: Tensor, end: int, limits: list[int], beam: int
) -> list[list[Hypothesis]]:
    """At least `beam` hypotheses for each sentence, of at most its own limit of tokens.

    The rules are CTranslate2's: a hypothesis ends when its end mark ranks within the beam, the next best
    takes its place, and a sentence is done once `beam` have ended.
    """
    return _search(model, first, end, limits, beam, lambda scores: scores.topk(2 * beam).indices)


def sample(
    model: Decoding, first: Tensor, end: int, limits: list[int], temperature: float, top: int, seed: int
) -> list[list[Hypothesis]]:
    """One hypothesis for each sentence, each token drawn from the `top` likeliest."""
    generator = torch.Generator(first.device).manual_seed(seed)

    def draw(scores: Tensor) -> Tensor:
        likeliest = scores.topk(min(top, scores.shape[1]))
        drawn = torch.multinomial((likeliest.values / temperature).softmax(1), 1, generator=generator)
        return likeliest.indices.gather(1, drawn)

    return _search(model, first, end, limits, 1, draw)


def _search(
    model: Decoding,
    first: Tensor,
    end: int,
    limits: list[int],
    beam: int,
    propose: Callable[[Tensor], Tensor],
) -> list[list[Hypothesis]]:
    finished: list[list[Hypothesis]] = [[] for _ in limits]
    active = list(range(len(limits)))
    history = first[:, None]  # (hypotheses, length)
    scores = torch.zeros(len(limits), 1, device=first.device)  # (sentences, hypotheses of each)
    while True:
        totals = scores[:, :, None] + model.step(history[:, -1]).unflatten(0, scores.shape)
        sentences, hypotheses, vocabulary = totals.shape
        picks = propose(totals.flatten(1))  # (sentences, candidates), best first
        scores, tokens = totals.flatten(1).gather(1, picks), picks % vocabulary
        parents = picks // vocabulary + hypotheses * torch.arange(sentences, device=first.device)[:, None]

        at_limit = [history.shape[1] >= limits[sentence] for sentence in active]
        ending = (tokens == end) | torch.tensor(at_limit, device=first.device)[:, None]
        ended = ending[:, :beam].nonzero(as_tuple=True)
        written = torch.cat([history[parents[ended], 1:], tokens[ended][:, None]], 1)
        for row, ids, score in zip(ended[0].tolist(), written.tolist(), scores[ended].tolist(), strict=True):
            finished[active[row]].append((ids[:-1] if ids[-1] == end else ids, score))
        going = [row for row, sentence in enumerate(active) if len(finished[sentence]) < beam]
        if not going:
            return finished

        rows = torch.tensor(going, device=first.device)
        scores, kept = scores.masked_fill(ending, -math.inf)[rows].topk(beam)
        parents, tokens = parents[rows].gather(1, kept).flatten(), tokens[rows].gather(1, kept).flatten()
        history = torch.cat([history[parents], tokens[:, None]], 1)
        if beam > 1 or len(going) < sentences:
            model.select(parents, rows if len(going) < sentences else None)
        active = [active[row] for row in going]
