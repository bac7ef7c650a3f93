"""Word-translation probabilities, learned from parallel text."""

from ulimi.lexicon.alignment import Table
from ulimi.lexicon.dictionary import Lexicon
from ulimi.lexicon.sequences import Sequences
from ulimi.lexicon.spelling import runs, spell, stems
from ulimi.lexicon.vocabulary import Words

__all__ = ["Lexicon", "Sequences", "Table", "Words", "runs", "spell", "stems"]
