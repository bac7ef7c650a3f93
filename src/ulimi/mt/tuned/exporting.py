"""A fine-tuned translator's files for CTranslate2 or for transformers, set to one direction."""

import json
import shutil
from pathlib import Path
from typing import Any

from ulimi import pretrained
from ulimi.pretrained.vocabulary import Vocabulary

GENERATION_FILE = "generation_config.json"
_CARD = """\
# A translator for {library}

`{name}`, fine-tuned by Ulimi. The base model's licence, which binds this one: {licence}. In this folder:

```python
{example}
```

Give it one sentence at a time, in NFC. The tokenizer adds whatever names the languages.
"""
_CTRANSLATE2 = """\
import ctranslate2, tokenizers

tokenizer = tokenizers.Tokenizer.from_file("tokenizer.json")
translator = ctranslate2.Translator(".")

def translate(sentence):
    [result] = translator.translate_batch([tokenizer.encode(sentence).tokens], {prefix}beam_size=5)
    return tokenizer.decode([tokenizer.token_to_id(piece) for piece in result.hypotheses[0]])"""
_TRANSFORMERS = """\
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained(".")
model = AutoModelForSeq2SeqLM.from_pretrained(".")

def translate(sentence):
    [ids] = model.generate(**tokenizer(sentence, return_tensors="pt"))
    return tokenizer.decode(ids, skip_special_tokens=True)"""


def write(
    model: Path, converted: Path | None, out: Path, base: dict[str, Any], decoding: dict[str, Any]
) -> str:
    """Copy the `converted` folder, or without one the transformers folder, and return the README."""
    vocabulary, prompt = Vocabulary.load(model / pretrained.FOLDER), decoding["target_prompt"]
    shutil.copytree(converted or model / pretrained.FOLDER, out, dirs_exist_ok=True)
    vocabulary.save(out, decoding["source_prompt"], [vocabulary.roles["eos_token"]])
    if converted:
        example = _CTRANSLATE2.format(prefix=f"[{prompt!r}], " if prompt else "")
        return _CARD.format(library="CTranslate2", example=example, **base)
    generation = json.loads((out / GENERATION_FILE).read_bytes())
    generation |= {"forced_bos_token_id": vocabulary.ids[prompt[0]]} if prompt else {}
    generation |= {"suppress_tokens": [vocabulary.role("pad"), vocabulary.role("unk")]}
    (out / GENERATION_FILE).write_bytes(json.dumps(generation, indent=2).encode())
    return _CARD.format(library="transformers", example=_TRANSFORMERS, **base)
