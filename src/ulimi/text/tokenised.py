"""Corpora that were published with spaces around their punctuation: `word , word .`"""

import re
from collections.abc import Iterable, Sequence

_SAMPLE_LINES = 10_000
# Ordinary corpora have a stray space in up to one line in twenty.
_TOKENISED_SHARE = 0.07

# Only stops and commas are evidence: French puts a space before its other marks.
_STOP = re.compile(r"[.,،۔](?!\S)")
_SPACED_STOP = re.compile(r"[^\s.] +[.,،۔](?!\S)(?! \.)")

_MOSES_ESCAPES = {"&apos;": "'", "&quot;": '"', "&#91;": "[", "&#93;": "]", " @-@ ": "-"}
_CLITIC = re.compile(r"(?<=\w) (?:(['’]) ?(s|t|d|m|ll|re|ve)|(n['’]t))(?![\w'’-])")
_LONE_APOSTROPHE = re.compile(r"(?<=\S) (['’]) (?=\w)")
_QUOTATIONS = [re.compile(rf"(?<!\S){a} ([^{a}{b}]+) {b}(?![\w{b}])") for a, b in ('""', "''", "‘’")]
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # Some tokenisers put a space before every stop and comma, and none after.
        (r"(?<=\d) ([.,:])(?=\d)", r"\1"),
        (r"(?<=\w) \.(?=(?:[\w-]+ ?\.){0,4}(?:com|org|net|gov|edu|co|ac|za)\b)", "."),
        (r"(?<=\b[^\W\d]) \.(?=[^\W\d]{1,2}\b)", "."),
        (r"(?<=[\w)]) ([,;](?=[^\W\d])|[.:](?=[A-Z][a-z]|[UI][A-Z][a-z]))", r"\1 "),
        # Openers cling to what follows, and closers and stops to what precedes, but `:)` and `. . .` stay.
        (r"(?<![:;])(?<![:;]-)([(\[{]|(?<!\S)[“¿¡]) +(?=\S)", r"\1"),
        (r"(?<=\S) +(?=[)\]}]|”(?!\w))", ""),
        (r"""(?<=\S) +(?=(?:[,;:،؛۔]|[!?؟]+|(?<! \. )\.(?! \. \.))["'’”)\]]*(?!\S))(?![:;]\))""", ""),
        (r"(?<=\d) (?=%)", ""),
        (r"(?<!\d )([$£€]) (?=\d)", r"\1"),
    )
]


def looks_tokenised(lines: Iterable[str]) -> bool:
    """Whether all or a good part of a corpus has spaces before its stops and commas."""
    every = lines if isinstance(lines, Sequence) else list(lines)
    sample = [line for line in every[:: len(every) // _SAMPLE_LINES + 1] if _STOP.search(line)]
    spaced = sum(1 for line in sample if _SPACED_STOP.search(line))
    return spaced > _TOKENISED_SHARE * len(sample)


def detokenise(line: str) -> str:
    """Close up the spaces that a tokeniser put around punctuation. Ordinary text is unchanged."""
    for escape, character in _MOSES_ESCAPES.items():
        line = line.replace(escape, character)
    if "'" in line or "’" in line or '"' in line:
        line = _CLITIC.sub(lambda clitic: "".join(clitic.groups("")), line)
        for quotation in _QUOTATIONS:
            line = quotation.sub(lambda quoted: quoted[0][0] + quoted[1].strip() + quoted[0][-1], line)
        line = _LONE_APOSTROPHE.sub(_attach_apostrophe, line)
    for pattern, replacement in _RULES:
        line = pattern.sub(replacement, line)
    return line


def _attach_apostrophe(apostrophe: re.Match[str]) -> str:
    # After an s it is a plural possessive (the workers' union); elsewhere it is inside a word (ng'ombe).
    before = apostrophe.string[apostrophe.start() - 1]
    return apostrophe[1] if before.isalpha() and before != "s" else apostrophe[1] + " "
