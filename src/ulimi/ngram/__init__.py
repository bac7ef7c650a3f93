"""Counting, Kneser-Ney and ARPA, on ids.

A text is one int32 array: each line's ids, then `EOS`. The start of a line is implied, and reads as `BOS`.
"""

from ulimi.ngram.counting import Counts, count
from ulimi.ngram.kneser_ney import estimate
from ulimi.ngram.merging import merge
from ulimi.ngram.model import BackoffModel
from ulimi.ngram.vocabulary import BOS, EOS, PAD, UNK, Vocabulary

__all__ = ["BOS", "EOS", "PAD", "UNK", "BackoffModel", "Counts", "Vocabulary", "count", "estimate", "merge"]
