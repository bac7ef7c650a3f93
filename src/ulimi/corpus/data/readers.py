"""Publishers' files as columns of lines. Only the container changes: the text is not cleaned or normalised.

That is why these do not go through `ulimi.text`, whose readers compose and tidy what they read.
"""

import csv
import gzip
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence

Files = dict[str, bytes]  # By `source:path`.
Columns = Sequence[Sequence[str]]

_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_BETWEEN_SENTENCES = re.compile(r"""(?:(?<=[.!?])|(?<=[.!?]["”’'])) +(?=["“‘]?[A-Z])""")


def _lines(files: Files) -> list[str]:
    texts = (content.decode().replace("\r\n", "\n") for content in files.values())
    return [line for text in texts for line in text.removesuffix("\n").split("\n")]


def _flat(field: str) -> str:
    return re.sub(r"\r\n|[\r\n]", " ", field)


def _columns(rows: Iterable[Sequence[str]]) -> Columns:
    return list(zip(*rows, strict=True))


def _records(files: Files) -> list[dict[str, str]]:
    streams = (io.StringIO(content.decode(), newline="") for content in files.values())
    return [record for stream in streams for record in csv.DictReader(stream, delimiter="\t")]


def lines(files: Files) -> Columns:
    return [_lines(files)]


def tsv_pairs(files: Files) -> Columns:
    return _columns([_flat(field) for field in record.values()] for record in _records(files))


def json_pairs(files: Files) -> Columns:
    return _columns(list(map(_flat, json.loads(line)["translation"].values())) for line in _lines(files))


def news(files: Files) -> Columns:
    names = ("category", "headline", "text", "url")
    rows = ([_flat(record.get(name, "")).replace("\t", " ") for name in names] for record in _records(files))
    return [list(map("\t".join, [names, *rows]))]


def morphs(files: Files) -> Columns:
    header = "word\tsurface\tsurface_labelled\tcanonical_labelled"
    return [[header, *(line.replace(" | ", "\t") for line in _lines(files))]]


def conllu(files: Files) -> Columns:
    return [[line.removeprefix("# text = ") for line in _lines(files) if line.startswith("# text = ")]]


def conllu_transliteration(files: Files) -> Columns:
    sentences = []
    for block in "\n".join(_lines(files)).strip().split("\n\n"):
        tokens = [line.split("\t") for line in block.split("\n") if re.match(r"\d+\t", line)]
        notes = [dict(note.partition("=")[::2] for note in token[9].split("|")) for token in tokens]
        words = (
            note.get("Translit", token[1]) + " " * (note.get("SpaceAfter") != "No")
            for token, note in zip(tokens, notes, strict=True)
        )
        sentences.append("".join(words).rstrip())
    return [sentences]


def autshumato_references(files: Files) -> Columns:
    """A sentence is a block of 16 lines that starts with its four versions. Its document comes last."""
    rows, document, read = [], "Doc01", _lines(files)
    for start in range(0, len(read), 16):
        if marker := re.fullmatch(r"<(Doc\d+)>\s*", read[start]):
            document = marker[1]
        else:
            rows.append([read[start], *read[start : start + 4], document])
    return _columns(rows)


def isolezwe(files: Files) -> Columns:
    """Articles by month. Gives their lines, and the article of each."""

    def date(name: str) -> tuple[str, int, str]:
        source, month, article = re.split("[:/]", name)
        return source[-4:], _MONTHS.index(month), article

    rows = []
    for name in sorted(files, key=date):
        article = f"{date(name)[0]}/{name.partition(':')[2]}"
        paragraphs = _lines({name: files[name]})
        rows += [
            (line, article) for text in paragraphs for line in _BETWEEN_SENTENCES.split(text) if line.strip()
        ]
    return _columns(rows)


def bible(files: Files) -> Columns:
    """The Yoruba Bible, then the King James's books. Chapters whose verses do not pair off are left out."""
    yoruba, *_ = files.values()
    english = {name.partition(":")[2]: content for name, content in files.items()}
    rows = []
    for book in json.loads(gzip.decompress(yoruba))["books"]:
        chapters = json.loads(english[f"{book['name'].replace(' ', '')}.json"])["chapters"]
        for chapter, translated in zip(chapters, book["chapters"], strict=False):
            if len(chapter["verses"]) == len(translated):
                rows += [
                    (_flat(verse["text"]), text, f"{book['name']} {chapter['chapter']}:{verse['verse']}")
                    for verse, text in zip(chapter["verses"], translated, strict=True)
                ]
    return _columns(rows)


def scriptures(files: Files) -> Columns:
    """The Book of Mormon as JSON, then Project Gutenberg's Koran without its preface, headings and notes."""
    mormon, koran = files.values()
    books = json.loads(mormon)["books"]
    verses = [verse["text"] for book in books for chapter in book["chapters"] for verse in chapter["verses"]]
    for sura in re.split(r"\n\nSURA\b.*", koran.decode().replace("\r\n", "\n"))[1:]:
        body = re.split(
            r"\n(?:___|End of (?:the )?Project Gutenberg|\*\*\* ?END)", sura, flags=re.IGNORECASE
        )[0]
        paragraphs = (paragraph.strip().replace("\n", " ") for paragraph in body.split("\n\n"))
        verses += [text for text in paragraphs if text and not re.match("MECCA|MEDINA", text)]
    return [verses]


READERS: dict[str, Callable[[Files], Columns]] = {
    reader.__name__: reader
    for reader in (
        lines,
        tsv_pairs,
        json_pairs,
        news,
        morphs,
        conllu,
        conllu_transliteration,
        autshumato_references,
        isolezwe,
        bible,
        scriptures,
    )
}
