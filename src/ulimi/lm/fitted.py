"""A new language model, on its way into its folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ulimi import store
from ulimi.lm.model import LanguageModel

_CARD = """\
# Language model{language}

{what}, over {size:,} `{method}` units.{score}

    ulimi lm eval THIS_FOLDER test.txt
    ulimi lm suggest THIS_FOLDER "the start of a sentence "
    ulimi info THIS_FOLDER

A language model can give back its training text word for word, and an n-gram model is little else. Share it
only where that text may go, under that text's licence.
"""
_SCORE = (
    " It needs **{:.3f} bits per character** on the held-out text that tuned it, so score a test set too."
)


@dataclass(frozen=True)
class Fitted:
    model: LanguageModel
    settings: Mapping[str, Any]
    scores: Mapping[str, float | None]
    details: Mapping[str, Any]
    donor_weights: Sequence[float | None] = ()

    def finish(
        self, job: store.Job, what: str, language: str | None, details: Mapping[str, Any]
    ) -> store.Manifest:
        """`what` begins the card, as in "A mixture of 2 models"."""
        replace(self.model, line_hashes=np.sort(self.model.line_hashes)).save(job.folder)
        units = self.model.units
        scores = self.scores if units.spells else {}  # Or they would look like figures that compare.
        bpc = scores.get("dev_bpc")
        card = _CARD.format(
            language=f": {language}" if language else "",
            what=what,
            size=len(units),
            method=units.method,
            score=_SCORE.format(bpc) if bpc else "",
        )
        return job.finish(
            languages={"text": language},
            settings=self.settings,
            scores={name: round(score, 4) for name, score in scores.items() if score is not None},
            details={**details, **self.details},
            card=card,
        )
