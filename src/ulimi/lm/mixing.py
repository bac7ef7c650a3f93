"""`ulimi lm mix`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ulimi import store, text
from ulimi.errors import UlimiError
from ulimi.jit import Array
from ulimi.lm.fitted import Fitted
from ulimi.lm.material import without
from ulimi.lm.mixture import Mixture, Part
from ulimi.lm.model import KIND, LanguageModel, load
from ulimi.lm.passage import Passage, read_passage
from ulimi.lm.speller import BITS_IN_A_DIGIT
from ulimi.lm.units import Units, Words
from ulimi.ngram import Vocabulary
from ulimi.stats import fit_weights
from ulimi.text import Paths, StrPath

logger = logging.getLogger(__name__)


def mix(
    models: Sequence[StrPath],
    *,
    out: StrPath,
    dev: Paths = (),
    dev_lines: Iterable[str] | None = None,
    weights: Sequence[float] = (),
    context: bool = False,
    columns: Sequence[str] = (),
    encoding: str | None = None,
    device: str | None = None,
    threads: int | None = None,
    overwrite: bool = False,
) -> store.Manifest:
    """Mix models that share their units, with the `weights` given or those that fit `dev` best.

    Give `context` if the mixture will be used with it.
    """
    folders, dev = text.path_list(models), text.optional_paths(dev)
    passage = read_passage(dev, dev_lines, columns=columns, encoding=encoding) if dev or dev_lines else None
    if len(folders) < 2:
        raise UlimiError("A mixture needs at least two models.")
    if weights and (len(weights) != len(folders) or not all(0 < weight < np.inf for weight in weights)):
        raise UlimiError(f"Give a --weight above zero for each of the {len(folders)} models, in their order.")
    if not weights and not passage:
        raise UlimiError(
            "Give --dev FILE, text that no model trained on, to fit the weights; or each --weight."
        )
    manifests = [store.read_manifest(folder, KIND, verify=()) for folder in folders]
    data = {"models": [one.identity for one in manifests]}
    settings = {"arch": "mixture", "weights": list(weights), "context": context}
    request = {"data": data | {"dev": passage and store.fingerprint(passage.lines)}, "settings": settings}
    with store.build(out, kind=KIND, request=request, inputs=[*folders, *dev], overwrite=overwrite) as job:
        if job.finished:
            logger.info(f"{out} already mixes these models.")
            return job.finished
        loaded = [load(folder, device=device, threads=threads) for folder in folders]
        units, own_ids = _shared_units(loaded, folders)
        parts = [Part(model.predictor, 1.0, ids) for model, ids in zip(loaded, own_ids, strict=True)]
        hashes = np.unique(np.concatenate([model.line_hashes for model in loaded]))
        shares, bpc = np.array(weights, float) / max(weights, default=1), None
        shares /= shares.sum() or 1
        if passage:
            held = units.as_read(_unseen(passage, hashes))
            encoded = units.encode(held)
            each = np.array([part.probabilities(encoded.ids, context) for part in parts])
            shares = shares if weights else fit_weights(each)
            bits = units.spelling_bits(held, encoded) - BITS_IN_A_DIGIT * np.log10(shares @ each)
            bpc = float(bits.sum() / held.characters.sum())
        mixture = Mixture(
            [replace(part, weight=float(share)) for part, share in zip(parts, shares, strict=True)]
        )
        known = np.any([model.known[ids] for model, ids in zip(loaded, own_ids, strict=True)], axis=0)
        settings |= {"weights": shares.round(4).tolist(), "units": units.method, "vocabulary": len(units)}
        fitted = Fitted(LanguageModel(units, mixture, known, hashes), settings, {"dev_bpc": bpc}, {})
        names = {"models": [folder.resolve().name for folder in folders]}
        return fitted.finish(
            job, f"A mixture of {len(folders)} models", manifests[0].languages["text"], names
        )


def _shared_units(models: Sequence[LanguageModel], folders: Sequence[Path]) -> tuple[Units, list[Array]]:
    """The mixture's units, and each model's ids for them. Word models need not know the same words."""
    first = models[0].units
    words = [model.units for model in models if isinstance(model.units, Words)]
    if len(words) == len(models) and len({units.bare for units in words}) == 1:
        vocabulary = Vocabulary.of(word for units in words for word in units.vocabulary.words())
        speller = next((units.speller for units in words if units.speller), None)
        shared = Words(vocabulary, speller, words[0].bare, words[0].language)
        return shared, [vocabulary.ids_in(units.vocabulary) for units in words]
    for model, folder in zip(models[1:], folders[1:], strict=True):
        if words or (model.units.method, model.units.names()) != (first.method, first.names()):
            raise UlimiError(
                f"{folder} and {folders[0]} cut text into different units, so they cannot be mixed. "
                f"Train one of them again with --units {folders[0]}."
            )
    return first, [np.arange(len(first), dtype=np.int32)] * len(models)


def _unseen(dev: Passage, trained_on: Array) -> Passage:
    """Lines that a model trained on would give it all the weight."""
    unseen = without(dev, trained_on)
    if not unseen:
        raise UlimiError("The models trained on every line of --dev. Give text that none of them has seen.")
    if len(unseen) < len(dev):
        logger.info(f"Left out {len(dev) - len(unseen):,} dev lines that a model trained on.")
    return unseen
