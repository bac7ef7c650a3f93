"""The README of a translator's folder."""

from collections.abc import Mapping
from typing import Any

from ulimi.text import Direction

_CARD = """\
# Translator: {title}

{network} with {parameters:,} parameters, trained by Ulimi on
{pairs:,} sentence pairs{synthetic} for {steps:,} steps {extent}.

It scores **chrF++ {dev_chrf:.1f}** on {dev_pairs:,} dev pairs{origin}, decoding greedily. Dev chose
these weights, so score a test set before you report a figure.
{tables}
    ulimi mt translate THIS_FOLDER text.txt{to}
    ulimi mt eval THIS_FOLDER test.source test.reference{to}
    ulimi info THIS_FOLDER

A model trained on this little text makes mistakes of meaning in sentences that look right, most of all
outside the subject of its training text. Have a speaker check whatever people will rely on.

{licence}The training text's licence may bind this model too.
`rejected.tsv` quotes the pairs that were left out.
"""
_NETWORKS = {"transformer": "A Transformer", "rnn": "An LSTM with attention"}


def write(settings: Mapping[str, Any], scores: Mapping[str, float], details: Mapping[str, Any]) -> str:
    directions = {Direction(one["source"], one["target"]): one["dev_chrf"] for one in details["directions"]}
    rounds = {f"`rounds/{one['round']}`": one["dev_chrf"] for one in details.get("rounds", ())}
    targets = {direction.target for direction in directions}
    base = details.get("base")
    shape = "({encoder_layers} encoder and {decoder_layers} decoder layers, width {width})"
    return _CARD.format(
        **scores,
        **details,
        title=", ".join(map(str, directions)),
        network=f"`{base['name']}`" if base else f"{_NETWORKS[settings['arch']]} {shape.format(**settings)}",
        synthetic=f" and {details['synthetic_pairs']:,} synthetic ones" if details["synthetic_pairs"] else "",
        extent="in all its stages" if rounds else f"({details['epochs']:g} epochs)",
        origin=" held out of the training text" if details["dev_held_out"] else "",
        tables=_table("Direction", directions) + _table("Round of back-translation", rounds),
        to=f" --to {next(iter(directions)).target}" if len(targets) > 1 else "",
        licence=f"The base model's licence, which binds this one: {base['licence']}.\n" if base else "",
    )


def _table(heading: str, scores: Mapping[Any, float]) -> str:
    rows = "".join(f"| {name} | {score:.1f} |\n" for name, score in scores.items())
    return f"\n| {heading} | Dev chrF++ |\n| --- | --- |\n{rows}" if len(scores) > 1 else ""
