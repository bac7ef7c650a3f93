"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class UlimiError(Exception):
    """A mistake that the user can mend. The message names the file, the line, the cause and the remedy."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> UlimiError:
    """The error for a misspelt choice, with the nearest right one."""
    choices = sorted(known)
    nearest = get_close_matches(name, choices, n=1)
    remedy = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."
    return UlimiError(f"There is no {what} '{name}'. {remedy}")
