"""`ulimi mt export`: a folder that CTranslate2 runs without Ulimi."""

import shutil
from pathlib import Path

from ulimi import store
from ulimi.errors import UlimiError
from ulimi.mt import casing
from ulimi.mt.translator import CTRANSLATE2_FOLDER, KIND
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
    source = pieces.encode(casing.mark(" " + sentence), out_type=str)
    [result] = translator.translate_batch(
        [source], beam_size=5, length_penalty={length_penalty}, repetition_penalty={repetition_penalty}
    )
    return casing.unmark(pieces.decode(result.hypotheses[0])).strip()
```

Give it one sentence at a time, in NFC. `ulimi mt translate` also splits long lines, bounds each
translation's length, and carries numbers, addresses and unseen names across, so it scores higher.
"""


def export(model: StrPath, *, out: StrPath, overwrite: bool = False) -> store.Manifest:
    """Write the model's CTranslate2 copy, its SentencePiece model and a README that shows how to run them."""
    folder, manifest = Path(model), store.read_manifest(model, KIND)
    if MODEL_FILE not in manifest.files:
        raise UlimiError(
            f"{model} reads {manifest.settings['model']['units']} units, which only Ulimi can cut. "
            "Export a model trained with bpe or unigram units."
        )
    request = {"data": {"model": store.fingerprint(record["sha256"] for record in manifest.files.values())}}
    with store.build(out, kind="ctranslate2", request=request, inputs=[model], overwrite=overwrite) as job:
        if job.finished:
            return job.finished
        for path in (*(folder / CTRANSLATE2_FOLDER).iterdir(), folder / MODEL_FILE, Path(casing.__file__)):
            shutil.copyfile(path, job.folder / path.name)
        card = _CARD.format(pieces=MODEL_FILE, **manifest.details["decoding"])
        return job.finish(languages=manifest.languages, scores=manifest.scores, card=card)
