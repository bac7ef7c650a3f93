"""The README of a translator's folder."""

from collections.abc import Mapping
from typing import Any

from ulimi.mt.settings import TranslatorSettings

_CARD = """\
# Translator: {source} to {target}

A Transformer ({encoder_layers} encoder and {decoder_layers} decoder layers, width {width}) with
{parameters:,} parameters, trained by Ulimi on {pairs:,} sentence pairs for {steps:,} steps
({epochs:g} epochs).

It scores **chrF++ {dev_chrf:.1f}** on {dev_pairs:,} dev pairs{origin}, decoding greedily. Dev chose
these weights, so score a test set before you report a figure.

    ulimi mt translate THIS_FOLDER text.txt
    ulimi mt eval THIS_FOLDER test.source test.reference
    ulimi info THIS_FOLDER

A model trained on this little text makes mistakes of meaning in sentences that look right, most of all
outside the subject of its training text. Have a speaker check whatever people will rely on.

The training text's licence may bind this model too. `rejected.tsv` quotes the pairs that were left out.
"""


def write(
    languages: Mapping[str, str | None],
    settings: TranslatorSettings,
    scores: Mapping[str, float],
    details: Mapping[str, Any],
) -> str:
    names = {side: language or f"its {side} language" for side, language in languages.items()}
    origin = " held out of the training text" if details["dev_held_out"] else ""
    return _CARD.format(**names, **settings.model_dump(), **scores, **details, origin=origin)
