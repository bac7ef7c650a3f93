"""`ulimi mt export`: a folder that CTranslate2 or transformers runs without Ulimi."""

import shutil
from pathlib import Path
from typing import Any

from ulimi import pretrained, store
from ulimi.errors import UlimiError, unknown_name
from ulimi.mt import casing, directions
from ulimi.mt.codec import Codec
from ulimi.mt.loading import CTRANSLATE2_FOLDER, ctranslate2_folders, read_translator
from ulimi.segment.subword import MODEL_FILE
from ulimi.text import StrPath

_CARD = """\
# A translator for CTranslate2

Trained by Ulimi, with int8 weights. It needs `pip install ctranslate2 sentencepiece regex`. In this folder:

```python
import ctranslate2, sentencepiece, casing

pieces = sentencepiece.SentencePieceProcessor("{pieces}")
translator = ctranslate2.Translator(".")

def translate(sentence):
    source = {tags}pieces.encode(casing.mark(" " + sentence), out_type=str)
    [result] = translator.translate_batch(
        [source], beam_size=5, length_penalty={length_penalty}, repetition_penalty={repetition_penalty}
    )
    return casing.unmark(pieces.decode(result.hypotheses[0])).strip()
```

Give it one sentence at a time, in NFC. `ulimi mt translate` also splits long lines, bounds each
translation's length, and carries numbers, addresses and unseen names across, so it scores higher.
"""
FORMATS = ("ctranslate2", "transformers")


def export(
    model: StrPath,
    *,
    out: StrPath,
    to: str | None = None,
    from_: str | None = None,
    format: str = "ctranslate2",
    overwrite: bool = False,
) -> store.Manifest:
    """Write one direction of the model, its tokenizer and a README that shows how to run them."""
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    folder, manifest = Path(model), read_translator(model)
    base, offered = manifest.details.get("base"), directions.directions_of(manifest)
    if not base:
        _check_own(model, manifest, format)
    way = directions.choose(offered, from_, to)
    decoding = manifest.details["directions"][offered.index(way)]["decoding"]
    request = {"data": {"model": manifest.identity}, "direction": way}
    with store.build(out, kind=format, request=request, inputs=[model], overwrite=overwrite) as job:
        if job.finished:
            return job.finished
        if base:
            pretrained.require_extra(model)
            from ulimi.mt.tuned import exporting

            converted = folder / CTRANSLATE2_FOLDER if format == "ctranslate2" else None
            card = exporting.write(folder, converted, job.folder, base, decoding)
        else:
            card = _write_own(folder, directions.targets_of(offered), way.target, job.folder, decoding)
        return job.finish(languages=way._asdict(), scores=manifest.scores, card=card)


def _check_own(model: StrPath, manifest: store.Manifest, format: str) -> None:
    settings = manifest.settings["model"]
    if format == "transformers":
        raise UlimiError(
            f"{model} is not a pretrained model, so transformers cannot run it. Leave out --format."
        )
    if settings["arch"] == "rnn":
        raise UlimiError(f"{model} is an RNN, which CTranslate2 cannot run. Export a Transformer.")
    if MODEL_FILE not in manifest.files:
        raise UlimiError(
            f"{model} reads {settings['units']} units, which only Ulimi can cut. "
            "Export a model trained with bpe or unigram units."
        )


def _write_own(
    model: Path, targets: list[str | None], target: str | None, out: Path, decoding: dict[str, Any]
) -> str:
    codec, converted = Codec.load(model), ctranslate2_folders(model, len(targets))[targets.index(target)]
    for path in (*converted.iterdir(), model / MODEL_FILE, Path(casing.__file__)):
        shutil.copyfile(path, out / path.name)
    tags = [codec.pieces[tag] for tag in codec.prefix(target)]
    return _CARD.format(pieces=MODEL_FILE, tags=f"{tags!r} + " if tags else "", **decoding)
