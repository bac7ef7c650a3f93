"""Inspect, clean and split corpora, find leakage, and fetch public data."""

from ulimi.corpus.clean_files import clean
from ulimi.corpus.cleaning import clean_pairs
from ulimi.corpus.findings import Finding
from ulimi.corpus.inspection import Inspection, inspect
from ulimi.corpus.partition import hold_out
from ulimi.corpus.report import Cleaned, Rejection
from ulimi.corpus.settings import PRESETS, UNFILTERED, CleanSettings
from ulimi.corpus.split_files import Splits, split
from ulimi.text.keys import line_hashes

__all__ = [
    "PRESETS",
    "UNFILTERED",
    "CleanSettings",
    "Cleaned",
    "Finding",
    "Inspection",
    "Rejection",
    "Splits",
    "clean",
    "clean_pairs",
    "hold_out",
    "inspect",
    "line_hashes",
    "split",
]
