"""Labels as people type them."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from ulimi.errors import UlimiError

logger = logging.getLogger(__name__)

RARE = 5
MANY = 20
NAMED = 8


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, spaces, letter width or a last stop. `+1` is not `-1`."""
    return "".join(normalize("NFKC", label).casefold().split()).removesuffix(".")


def spellings(labels: Iterable[str], preferred: Sequence[str] = ()) -> dict[str, str]:
    """What to call each label: its `preferred` spelling, or else its commonest."""
    groups = defaultdict(list)
    for label in dict.fromkeys([*preferred, *(label for label, _ in Counter(labels).most_common())]):
        groups[label_key(label)].append(label)
    for first, *others in groups.values():
        if others:
            logger.warning(f"Read the label {listed(others)} as '{first}', which is only typed differently.")
    return {label: group[0] for group in groups.values() for label in group}


def check_trainable(labels: Sequence[str]) -> None:
    counts = Counter(labels)
    if len(counts) < 2:
        found = f"only the label {listed(counts)}" if counts else "no texts"
        raise UlimiError(
            f"There is nothing to tell apart: training has {found}. "
            "Give texts of at least two labels, and check --label, --keep, --dev and --exclude."
        )
    if len(counts) > max(MANY, len(labels) // 2):
        raise UlimiError(
            f"{len(labels):,} texts have {len(counts):,} labels, such as {listed(list(counts)[:2])}. "
            "That looks like the wrong column: name the right one with --label."
        )
    if rare := sorted(label for label, count in counts.items() if count < RARE):
        logger.warning(
            f"Fewer than {RARE} texts have the label {listed(rare)}. Kept, but expect poor recall."
        )


def listed(labels: Iterable[str]) -> str:
    names = [f"'{label[:40]}'" for label in labels]
    return ", ".join(names[:NAMED]) + f" and {len(names) - NAMED} more" * (len(names) > NAMED)
