"""Which units should share what they learn: those spelt alike, and those that translate each other.

A few thousand pairs show most units only a few times. So each unit's embedding is a fixed blend of its own
vector, vectors of its letter n-grams, and the vectors of its likely translations. The blend starts a source
unit next to its translation, which leaves the network only to learn where to look.
"""

from collections.abc import Sequence

from scipy import sparse
from scipy.sparse import csr_array

from ulimi.lexicon import Sequences, Table
from ulimi.lexicon.alignment import MOST_CELLS
from ulimi.nn.blending import with_spelling

Rows = Sequence[Sequence[int]]

WEAKEST_LINK = 0.04


def blend(texts: Sequence[str], sources: Rows, targets: Rows, spelling: float, lexicon: float) -> csr_array:
    """(units, vectors), with rows of length 1. `spelling` and `lexicon` weigh against 1 for a unit's own."""
    own = sparse.eye_array(len(texts), format="csr")
    if lexicon:
        own = own + lexicon * _translations(len(texts), sources, targets)
    return with_spelling(texts, spelling, own)


def links(source: Sequences, target: Sequences, weakest: float) -> csr_array:
    """(source ids, target ids). Both directions must agree, or every rare id would go with the commonest."""
    found = _probabilities(source, target).multiply(_probabilities(target, source).T).sqrt().tocsr()
    found.data[found.data < weakest] = 0
    found.eliminate_zeros()
    return found


def _translations(size: int, sources: Rows, targets: Rows) -> csr_array:
    cells = sum(len(source) * len(target) for source, target in zip(sources, targets, strict=True))
    source, target = (
        Sequences.of_rows(side[:: cells // MOST_CELLS + 1], size) for side in (sources, targets)
    )
    firm = links(source, target, WEAKEST_LINK)
    # A unit that both languages use takes its links from each in proportion.
    uses = source.counts + target.counts + 1
    return sparse.diags_array(source.counts / uses) @ firm + sparse.diags_array(target.counts / uses) @ firm.T


def _probabilities(given: Sequences, other: Sequences) -> csr_array:
    table = Table.learn(given, other, iterations=5)
    return csr_array((table.probabilities, table.rows.ids, table.rows.starts), (given.size, other.size))
