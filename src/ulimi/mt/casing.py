"""Capitals as separate marks, so that `Department`, `DEPARTMENT` and `department` share what is learned.

A mark stands before the word's space, which leaves the word's own pieces as they are in lower case.
"""

import regex

CAPITAL, CAPITALS = MARKS = ("\ue000", "\ue001")

_UPPER = regex.compile(r"( ?)(?:((?:\p{Lu}\p{M}*){2,})(?![\p{L}\p{M}])|(\p{Lu}))")
_MARKED = regex.compile(rf"{CAPITALS}( ?)([\p{{L}}\p{{M}}]*)|{CAPITAL}( ?)(\p{{L}}?)")


def mark(text: str) -> str:
    return _UPPER.sub(_lowered, text)


def unmark(text: str) -> str:
    return _MARKED.sub(lambda found: "".join(found.groups("")).upper(), text)


def _lowered(found: regex.Match[str]) -> str:
    letters = found[2] or found[3]
    lowered = letters.lower()
    if lowered.upper() != letters:  # İ and ẞ would not come back.
        return found[0]
    return (CAPITALS if found[2] else CAPITAL) + found[1] + lowered
