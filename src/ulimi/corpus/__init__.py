"""Inspect, clean and split corpora, find leakage, and fetch public data."""

from ulimi.corpus.cleaning import clean_pairs
from ulimi.corpus.keys import line_hashes
from ulimi.corpus.partition import hold_out
from ulimi.corpus.report import Cleaned, Rejection
from ulimi.corpus.settings import PRESETS, UNFILTERED, CleanSettings

__all__ = [
    "PRESETS",
    "UNFILTERED",
    "CleanSettings",
    "Cleaned",
    "Rejection",
    "clean_pairs",
    "hold_out",
    "line_hashes",
]
