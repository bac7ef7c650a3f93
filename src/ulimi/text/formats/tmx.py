"""TMX translation memories: a row for each unit and a column for each language."""

import logging
import re
from html import escape
from pathlib import Path

from ulimi.errors import UlimiError
from ulimi.text import limits
from ulimi.text.files import read_bytes, read_text
from ulimi.text.languages import same_language
from ulimi.text.table import Table

log = logging.getLogger(__name__)

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# These hold the original document's formatting codes, not its text.
_FORMATTING = frozenset({"bpt", "ept", "it", "ph", "ut"})
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class _Units:
    """Collects the segments as the XML parser walks the file."""

    def __init__(self, path: Path) -> None:
        from defusedxml.ElementTree import XMLParser

        self.path = path
        self.parser = XMLParser(target=self)
        self.source_language: str | None = None
        self.languages: dict[str, str] = {}
        self.units: list[dict[str, str]] = []
        self.numbers: list[int] = []
        self.repeats: list[int] = []
        self._language = ""
        self._segment: list[str] | None = None
        self._formatting_depth = 0

    @property
    def line(self) -> int:
        return self.parser.parser.CurrentLineNumber

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition("}")[2]
        if name == "header":
            self.source_language = attributes.get("srclang")
        elif name == "tu":
            self.units.append({})
            self.numbers.append(self.line)
        elif name == "tuv":
            language = attributes.get(_XML_LANG) or attributes.get("lang")
            if not language:
                raise UlimiError(
                    f'{self.path}, line {self.line}: a <tuv> has no language. Add xml:lang="...".'
                )
            self._language = self.languages.setdefault(language.lower(), language)
            limits.check_shape(self.path, self.line, len(self.units), len(self.languages))
        elif name == "seg" and self.units:
            self._segment = []
        elif name in _FORMATTING:
            self._formatting_depth += 1

    def data(self, text: str) -> None:
        if self._segment is not None and not self._formatting_depth:
            self._segment.append(text)

    def end(self, tag: str) -> None:
        name = tag.rpartition("}")[2]
        if name in _FORMATTING:
            self._formatting_depth -= 1
        elif name == "seg" and self._segment is not None:
            if self._language in self.units[-1]:
                self.repeats.append(self.line)
            self.units[-1].setdefault(self._language, "".join(self._segment))
            self._segment = None


def read(path: Path, encoding: str | None) -> Table:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import ParseError

    # XML declares its own encoding, so the parser gets bytes unless the user overrules that.
    document = read_text(path, encoding) if encoding else read_bytes(path)
    if not document.strip():
        return Table(path, [], [], [])
    found = _Units(path)
    try:
        found.parser.feed(document)
        found.parser.close()
    except DefusedXmlException:
        raise UlimiError(
            f"{path}, line {found.line}: XML entities are declared, and they can expand without limit. "
            "Export the file again without them."
        ) from None
    except (ParseError, LookupError, ValueError) as error:
        raise UlimiError(
            f"{path}, line {found.line}: this is not valid XML ({str(error).partition(': line')[0]}). "
            "Mend the line. If the file is not in the encoding that it declares, give --encoding."
        ) from None
    if found.repeats:
        log.warning(
            "%s, line %d: skipped a unit's second segment in one language (%d in all).",
            *(path, found.repeats[0], len(found.repeats)),
        )
    columns = sorted(
        found.languages.values(), key=lambda name: not same_language(name, found.source_language)
    )
    rows = [[unit.get(name, "") for name in columns] for unit in found.units]
    return Table.of(path, columns, rows, found.numbers)


def encode(path: Path, columns: list[str], rows: list[list[str]]) -> bytes:
    languages = [escape(name) for name in columns]
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<tmx version="1.4">',
        '<header creationtool="Ulimi" creationtoolversion="1" segtype="sentence" o-tmf="Ulimi" '
        f'adminlang="en" srclang="{languages[0]}" datatype="plaintext"/>',
        "<body>",
    ]
    for number, row in enumerate(rows, 1):
        unit = "".join(
            f'<tuv xml:lang="{language}"><seg>{escape(cell, quote=False)}</seg></tuv>'
            for language, cell in zip(languages, row, strict=True)
        )
        if control := _NOT_XML.search(unit):
            raise UlimiError(
                f"Cannot write {path}: row {number} has the character U+{ord(control[0]):04X}, "
                "which XML forbids. Remove it, or write another format."
            )
        lines.append(f"<tu>{unit}</tu>".replace("\r", "&#13;"))
    return "\n".join([*lines, "</body>", "</tmx>", ""]).encode()
