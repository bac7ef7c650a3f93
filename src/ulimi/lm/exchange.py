"""`ulimi lm import` and `export`: ARPA files in and out."""

import gzip
import hashlib
import logging
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from ulimi import ngram, store
from ulimi.errors import UlimiError
from ulimi.lm.fitted import Fitted
from ulimi.lm.mixture import Mixture, Part
from ulimi.lm.model import KIND, LanguageModel, load
from ulimi.lm.ngrams import Ngrams
from ulimi.lm.unit_learning import known_units
from ulimi.lm.units import Words
from ulimi.ngram.arpa_reader import parse_arpa
from ulimi.ngram.arpa_writer import arpa_chunks
from ulimi.text import StrPath
from ulimi.text.files import read_bytes
from ulimi.text.languages import given_language

logger = logging.getLogger(__name__)

KENLM_HIGHEST_ORDER = 6  # As it is built by default.


def import_arpa(
    file: StrPath, *, out: StrPath, lang: str | None = None, overwrite: bool = False
) -> store.Manifest:
    """Make a model's folder from an ARPA file, plain or gzip. Its words are what lies between spaces."""
    data = read_bytes(Path(file))
    request = {
        "data": {"arpa": store.fingerprint([hashlib.sha256(data).hexdigest()])},
        "languages": {"text": lang},
    }
    with store.build(out, kind=KIND, request=request, inputs=[file], overwrite=overwrite) as job:
        if job.finished:
            logger.info(f"{out} already holds this model.")
            return job.finished
        model, vocabulary = parse_arpa(data, Path(file))
        units = Words(vocabulary, None)
        whole = LanguageModel(units, Ngrams(model), known_units(units, (), ()), np.zeros(0, np.uint64))
        settings = {"arch": "ngram", "units": units.method, "vocabulary": len(units), "order": model.order}
        details = {"imported": Path(file).name, "ngrams": [len(level.words) for level in model.levels]}
        what = f"An n-gram model of order {model.order}, imported from ARPA"
        return Fitted(whole, settings, {}, details).finish(job, what, given_language(lang), {})


def export(model: StrPath, arpa: StrPath, *, overwrite: bool = False) -> list[str]:
    """Write an n-gram model, or a mixture of them, as ARPA: in gzip if the name ends in `.gz`.

    Returns what the program that reads it needs to know, which is also logged.
    """
    loaded = load(model)
    store.check_export(arpa, model, overwrite)
    predictor, units = loaded.predictor, loaded.units
    parts = predictor.parts if isinstance(predictor, Mixture) else [Part(predictor, 1.0, np.zeros(0))]
    models = [part.predictor.model for part in parts if isinstance(part.predictor, Ngrams)]
    if len(models) < len(parts):
        raise UlimiError(
            f"{model} holds a neural network, and ARPA can hold only n-grams. Export an n-gram model."
        )
    merged = models[0]
    if len(parts) > 1:
        merged = ngram.merge(models, [part.weight for part in parts], [part.own_ids for part in parts])
    with store.atomic_write(arpa) as raw:
        packed = Path(arpa).suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", 1, raw, mtime=0) if packed else nullcontext(raw) as file:
            file.writelines(arpa_chunks(merged, units.names()))

    notes = []
    if not isinstance(units, Words):
        notes.append(
            f"This is a model of {units.method} pieces, not of words: cut its input with "
            f"`ulimi segment apply {model}`. For a speech decoder, train with --preset speech."
        )
    elif units.speller:
        notes.append(
            "Its words keep their capitals and punctuation. For a speech decoder, train with --preset speech."
        )
    if merged.order > KENLM_HIGHEST_ORDER:
        notes.append(
            f"KenLM reads order {merged.order} only if it was built with "
            f"KENLM_MAX_ORDER={merged.order} or more."
        )
    for note in notes:
        logger.warning(note)
    return notes
