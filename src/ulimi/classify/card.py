"""A trained classifier's files: its weights, its manifest's figures and its README."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import safetensors.numpy

from ulimi import store
from ulimi.classify.classifier import SEEN_FILE, Scorer
from ulimi.classify.examples import Example
from ulimi.classify.labels import listed
from ulimi.classify.material import Material
from ulimi.classify.metrics import Scores
from ulimi.settings import Settings
from ulimi.text.keys import line_hashes

_KINDS = {
    "linear": "A linear model of words and letter n-grams",
    "bilstm": "A bidirectional LSTM",
    "siamese": "A Siamese bidirectional LSTM",
}
_LISTS_WORDS = "`vocabulary.json` lists words of that text."
_ORIGINS = {"given": "", "held out": " held out of training", "cross-validation": ", by cross-validation"}
_CARD = """\
# Classifier: {languages}

{kind}, trained by Ulimi on {texts:,} texts. Its labels are {names}.

It has {summary}
Dev guided this model, so score a test set before you report a figure.

    ulimi classify predict THIS_FOLDER texts.txt
    ulimi classify eval THIS_FOLDER test.tsv
    ulimi info THIS_FOLDER

It gives every text one of these labels, even a text on another subject or in another language.

The training text's licence may bind this model too. {caveat}
"""


def dev_summary(facts: dict[str, Any]) -> str:
    """From a manifest's scores and details."""
    summary = (
        "weighted F1 {dev_f1_weighted:.1f} and accuracy {dev_accuracy:.1f} "
        "on {dev_texts:,} dev texts{origin}.\n"
        "Always answering '{majority}' has accuracy {dev_majority_accuracy:.1f}."
    ).format(**facts, origin=_ORIGINS[facts["dev"]])
    if facts["two_languages"] and facts["dev"] != "given" and not facts["dev_in_second_language"]:
        summary += "\nDev is in the first language. Score the second with `classify eval`."
    return summary


@dataclass(frozen=True)
class Fitted:
    scorer: Scorer
    settings: Settings  # With the automatic choices.
    scores: Scores
    dev: Sequence[Example]
    train: Sequence[Example]
    details: dict[str, Any]

    def finish(
        self, job: store.Job, material: Material, arch: str, run: dict[str, Any], seconds: float
    ) -> store.Manifest:
        self.scorer.save(job.folder)
        seen = np.unique(
            line_hashes(line for row in self.train for line in (row.text, row.translation) if line)
        )
        (job.folder / SEEN_FILE).write_bytes(safetensors.numpy.save({"texts": seen}))
        counts = Counter(example.label for example in self.train)
        majority = counts.most_common(1)[0][0]
        baseline = Scores.of([example.label for example in self.dev], [majority] * len(self.dev)).figures()
        figures = self.scores.figures() | {"majority_accuracy": baseline["accuracy"]}
        scores = {f"dev_{name}": round(value, 2) for name, value in figures.items()}
        details = {
            "labels": material.labels,
            "label_counts": {label: counts[label] for label in material.labels},
            "majority": majority,
            "texts": len(self.train),
            "dev_texts": len(self.dev),
            "two_languages": any(example.translation for example in self.train),
            "dev_in_second_language": all(example.second for example in self.dev),
            **self.details,
            "seconds": round(seconds, 1),
        }
        languages = {"language": material.language, "second": material.second_language}
        base = self.details.get("base")
        card = _CARD.format(
            summary=dev_summary(scores | details),
            texts=len(self.train),
            languages=" and ".join(filter(None, languages.values())) or f"{len(material.labels)} labels",
            kind=f"`{base['name']}`" if base else _KINDS[arch],
            caveat=f"So does the base model's: {base['licence']}." if base else _LISTS_WORDS,
            names=listed(material.labels),
        )
        settings = {"arch": arch, "model": self.settings.model_dump(), "run": run}
        return job.finish(languages=languages, settings=settings, scores=scores, details=details, card=card)
