"""The sentences of a CoNLL-U treebank."""

import re
from itertools import groupby
from pathlib import Path

from ulimi.errors import UlimiError

_TEXT_COMMENT = re.compile(r"#\s*text\s*=\s*(.*\S)")
_TOKEN_ID = re.compile(r"(?P<first>\d{1,9})(?:-(?P<last>\d{1,9})|(?P<empty>\.\d+))?")
_FIELDS = 10


def sentences(path: Path, lines: list[str]) -> tuple[list[str], list[int]]:
    """Each sentence's `# text`, or else its tokens joined, and the line on which that starts."""
    texts, numbers = [], []
    for has_text, group in groupby(enumerate(lines, 1), key=lambda item: bool(item[1].strip())):
        block = list(group) if has_text else []
        found = [(number, comment[1]) for number, line in block if (comment := _TEXT_COMMENT.match(line))]
        tokens = [(number, line) for number, line in block if not line.startswith("#")]
        if tokens and not found:
            found = [(tokens[0][0], _joined(path, tokens))]
        for number, text in found:
            numbers.append(number)
            texts.append(text)
    return texts, numbers


def _joined(path: Path, tokens: list[tuple[int, str]]) -> str:
    pieces = []
    covered = 0  # A token such as `3-4 del` stands for the words that follow it, up to this one.
    for number, line in tokens:
        fields = line.strip().split("\t")
        token = _TOKEN_ID.fullmatch(fields[0])
        if token is None or len(fields) != _FIELDS:
            raise UlimiError(
                f"{path}, line {number}: a CoNLL-U token is a number and nine more fields, parted by tabs. "
                "Mend the line, or rename the file if it is in another format."
            )
        if token["empty"] or int(token["first"]) <= covered:
            continue
        covered = int(token["last"] or 0)
        pieces.append(fields[1] if "SpaceAfter=No" in fields[-1].split("|") else fields[1] + " ")
    return "".join(pieces).rstrip()
