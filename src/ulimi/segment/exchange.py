"""`ulimi segment import` and `export`: Morfessor's text model in and out."""

from pathlib import Path
from unicodedata import normalize

from ulimi import store, text
from ulimi.errors import UlimiError
from ulimi.segment.base import Segmenter
from ulimi.segment.commands import KIND
from ulimi.segment.methods import load
from ulimi.segment.morfessor import text_model
from ulimi.text import StrPath
from ulimi.text.files import read_text

_CARD = """\
# Segmenter

A Morfessor model of {words:,} words, imported by Ulimi. The licence of the original binds it.

    ulimi segment apply THIS_FOLDER text.txt > pieces.txt
"""


def import_morfessor(
    file: StrPath,
    *,
    out: StrPath,
    lang: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Segmenter:
    """Make a segmenter's folder from what Morfessor's `--save-segmentation` wrote."""
    from ulimi.segment.morfessor.segmenter import MorphSegmenter, between_graphemes

    lines = normalize("NFC", read_text(Path(file), encoding)).split("\n")
    analyses = [
        text_model.Analysis(weight, [normalize("NFC", morph) for morph in morphs])
        for weight, morphs in map(between_graphemes, text_model.parse(lines, Path(file)))
    ]
    request = {"data": {"model": store.fingerprint(text_model.lines_of(analyses))}, "languages": lang}
    with store.build(out, kind=KIND, request=request, inputs=[file], overwrite=overwrite) as job:
        if not job.finished:
            segmenter, details = MorphSegmenter.of(analyses), {"words": len(analyses)}
            segmenter.save(job.folder)
            settings, languages = (
                {"method": segmenter.method, "size": len(segmenter)},
                {"text": [lang] if lang else []},
            )
            job.finish(languages=languages, settings=settings, details=details, card=_CARD.format(**details))
    return load(out)


def export_morfessor(model: StrPath, file: StrPath, *, overwrite: bool = False) -> None:
    """Write the text model that Morfessor's `--load-segmentation` reads."""
    method = load(model).method
    if method != "morfessor":
        raise UlimiError(f"{model} cuts by {method}, and only a morfessor segmenter has a text model.")
    store.check_export(file, model, overwrite)
    text.write_lines(file, Path(model, text_model.MODEL_FILE).read_bytes().decode().splitlines())
