"""Numbers, addresses and unseen names cross a translation in numbered slots.

A small model copies long strings badly, but learns in seconds to place a slot. Training puts in slots what
both sides of a pair share, and translation puts in them what the model could not have learned.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import regex

SLOTS = tuple(map(chr, range(0xE010, 0xE018)))
SLOT = regex.compile(f"[{''.join(SLOTS)}]")
_SPACED_SLOT = regex.compile(rf"( ?)({SLOT.pattern})(?=(\p{{Lu}})?)")
LONGEST = 2000  # characters of a sentence, slots' contents included

RARE = 2  # A name seen this often or less stands in, during training, for those never seen.
COPIED_SHARE = 0.25  # Names are carried whole if the corpus copies at least this share of its rare ones.
FEWEST_EXAMPLES = 0.05  # The share of pairs that must hold a slot, for the model to learn to place them.

_VERBATIM = r"""
    (?:https?://|ftp://|www\.)\S*[\w/]
    | (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+
    | (?<![\w.-])[a-z][a-z0-9-]+(?:\.[a-z0-9-]{2,})*\.(?:com|org|net|edu|gov|co|ac)\b
      (?:\.[a-z]{2}\b)?(?:/\S*[\w/])?
    | </?\w+/?> | (?<!\S)[@\#]\p{L}[\w]+
    | (?:\p{Lu}+|(?<=^|\s)\+)?\d+(?:(?:[.,:/-]|[ ](?=\d{3}))\d+)*
"""
_NAME = r"\p{Lu}[\p{L}\p{M}]+"
_CANDIDATE = regex.compile(rf"(?P<verbatim>{_VERBATIM}) | (?P<name>{_NAME}(?![\w.+-]*@|\d))", regex.VERBOSE)
_LETTERS = regex.compile(r"\p{Lu}[\p{L}\p{M}]*|[\p{L}\p{M}][\p{Ll}\p{Lo}\p{Lm}\p{M}]*")
_WORD = regex.compile(r"[\p{L}\p{M}]+|\S")

Span = tuple[int, int]


@dataclass(frozen=True)
class Carrier:
    """Decides what a source sentence carries. All that it knows comes from the training pairs."""

    known: frozenset[str]  # source words that the model read, in lower case
    names: bool  # whether unseen capitalised words are names to copy
    first_names: bool  # the same for a sentence's first word, which has a capital anyway

    def spans(self, sentence: str, readable: Callable[[str], bool]) -> list[Span]:
        spans = [found.span() for found in _CANDIDATE.finditer(sentence) if self._carries(found)]
        unseen = {character for character in set(sentence) if not readable(character)}
        if unseen:
            spans += [found.span() for found in _WORD.finditer(sentence) if unseen.intersection(found[0])]
        return _merged(sentence, spans)

    def _carries(self, found: regex.Match[str]) -> bool:
        if found["verbatim"]:
            return True
        return (self.first_names if _is_first(found) else self.names) and found[0].lower() not in self.known


def fill(sentence: str, spans: Sequence[Span], slots: Sequence[str] = SLOTS) -> tuple[str, dict[str, str]]:
    """The sentence with slots in place of its spans, and what each slot holds."""
    contents = {slot: sentence[start:end] for slot, (start, end) in zip(slots, spans, strict=False)}
    for slot, (start, end) in reversed(list(zip(slots, spans, strict=False))):
        sentence = sentence[:start] + slot + sentence[end:]
    return sentence, contents


def restore(translation: str, contents: dict[str, str]) -> str:
    """Put each slot's text back exactly once. One that the model left out goes before the final stop."""
    waiting = dict(contents)

    def placed(found: regex.Match[str]) -> str:
        space, slot, capital = found.groups()
        if slot not in waiting:  # One that is written twice goes with the space before it.
            return space if capital else ""
        content = waiting.pop(slot)
        # No training pair has a name run into the next word.
        return space + content + (" " if capital and content[-1].isalpha() else "")

    text = _SPACED_SLOT.sub(placed, translation)
    body = text.rstrip(".!?;:, ") if waiting else text
    return " ".join([body, *waiting.values()]) + text[len(body) :]


def learn(
    sources: Sequence[str], targets: Sequence[str], seed: int, real: int | None = None
) -> tuple[Carrier, list[str], list[str]]:
    """The carrier for a corpus, and the corpus with slots in it.

    Only the first `real` pairs say which words are known: a synthetic source only copied its names.
    """
    real = len(sources) if real is None else real
    counts = Counter(words(sources[:real]))
    chance = random.Random(seed)
    copies: dict[bool, list[bool]] = {False: [], True: []}
    pairs: list[tuple[str, str]] = []
    for source, target in zip(sources, targets, strict=True):
        shared = []
        for found in _CANDIDATE.finditer(source):
            if found["verbatim"] or counts[found[0].lower()] <= RARE:
                copied = found[0] in target
                if found["name"] and len(pairs) < real:
                    copies[_is_first(found)].append(copied)
                if copied:
                    shared.append(found.span())
        pairs.append(_share(source, target, _merged(source, shared), chance))

    without = [index for index, (source, _) in enumerate(pairs) if not SLOT.search(source)]
    lacking = round(FEWEST_EXAMPLES * len(pairs)) - (len(pairs) - len(without))
    for index in chance.sample(without, max(lacking, 0)):
        pairs[index] = _invent(*pairs[index], chance)

    names, first_names = (sum(copies[first]) > COPIED_SHARE * len(copies[first]) for first in (False, True))
    sources, targets = [source for source, _ in pairs], [target for _, target in pairs]
    return Carrier(frozenset(words(sources[:real])), names, first_names), sources, targets


def words(lines: Iterable[str]) -> list[str]:
    """A capital starts a word, so that `uThabo` counts as a sighting of `Thabo`."""
    return [word.lower() for word in _LETTERS.findall("\n".join(lines))]


def _is_first(found: regex.Match[str]) -> bool:
    return not any(map(str.isalpha, found.string[: found.start()]))


def _merged(sentence: str, spans: Iterable[Span]) -> list[Span]:
    """Spans that touch become one, and so do neighbouring names."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        gap = sentence[merged[-1][1] : start] if merged else None
        if gap == "" or (gap in (" ", "-") and sentence[start - 2].isalpha() and sentence[start].isalpha()):
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _share(source: str, target: str, spans: list[Span], chance: random.Random) -> tuple[str, str]:
    if not spans:
        return source, target
    filled, contents = fill(source, spans, chance.sample(SLOTS, len(SLOTS)))  # Every slot gets practice.
    for slot, text in contents.items():
        at = _find_whole(text, target)
        if at < 0:
            filled = filled.replace(slot, text)
        else:
            target = target[:at] + slot + target[at + len(text) :]
    return filled, target


def _find_whole(text: str, line: str) -> int:
    """Where `text` is in `line`, other than inside a longer number or at the head of a longer word."""
    at = line.find(text)
    while at >= 0:
        before, after = line[at - 1 : at], line[at + len(text) : at + len(text) + 1]
        if not (before.isdigit() or after.isdigit() or (after.isalpha() and text[-1].isalpha())):
            break
        at = line.find(text, at + 1)
    return at


def _invent(source: str, target: str, chance: random.Random) -> tuple[str, str]:
    """Put slots at the same relative places of both sides, for a corpus that shares too little."""
    sides = source.split(" "), target.split(" ")
    for slot in chance.sample(SLOTS, chance.randint(1, 3)):
        place = chance.random()
        for words in sides:
            words.insert(round(place * (len(words) - 1)), slot)
    return " ".join(sides[0]), " ".join(sides[1])
