"""Files to lines, pairs and labelled rows; Unicode, words and sentences."""

from ulimi.text.directions import Direction, read_directions
from ulimi.text.files import Paths, StrPath, optional_paths, path_list
from ulimi.text.formats import is_table, read_table, write_table
from ulimi.text.labelled import Labelled, read_labelled
from ulimi.text.languages import language_code, language_of, same_language
from ulimi.text.lines import Lines, read_lines, write_lines
from ulimi.text.pairs import Pairs, read_pairs
from ulimi.text.parts import Part
from ulimi.text.sentences import split_sentences
from ulimi.text.table import Table
from ulimi.text.tokenised import detokenise, looks_tokenised
from ulimi.text.unicode import as_line, count_marks, lower, match_key, normalise, strip_marks, words

__all__ = [
    "Direction",
    "Labelled",
    "Lines",
    "Pairs",
    "Part",
    "Paths",
    "StrPath",
    "Table",
    "as_line",
    "count_marks",
    "detokenise",
    "is_table",
    "language_code",
    "language_of",
    "looks_tokenised",
    "lower",
    "match_key",
    "normalise",
    "optional_paths",
    "path_list",
    "read_directions",
    "read_labelled",
    "read_lines",
    "read_pairs",
    "read_table",
    "same_language",
    "split_sentences",
    "strip_marks",
    "words",
    "write_lines",
    "write_table",
]
