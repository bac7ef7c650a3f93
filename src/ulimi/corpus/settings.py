"""What cleaning repairs and what it drops."""

from typing import Annotated

from pydantic import Field

from ulimi.settings import Overrides, Settings

Count = Annotated[int, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class CleanSettings(Settings):
    repair_text: bool = True  # Entities, markup, script, mojibake and white space.
    strip_numbering: bool = True
    keep_shared_numbering: bool = False  # A number that starts both sides teaches a translator to copy it.
    strip_leading_signs: bool = False
    plain_punctuation: bool = False  # Straight quotes, and three stops for an ellipsis.
    undo_tokenising: bool = False
    lower_case: bool = False
    split_articles: bool = True

    min_words: Count = 1
    max_words: Count = 200  # 0 for no limit.
    min_letter_share: Share = 0.5
    max_repeated_share: Share = 0.55
    drop_uneven_lengths: bool = True
    max_length_ratio: Annotated[float, Field(gt=1)] | None = None  # None fits it to the corpus.
    drop_untranslated: bool = True
    drop_duplicates: bool = True
    drop_wrong_language: bool = True
    drop_non_translations: bool = True
    max_doubt: Share = 0.4  # A pair that is likelier than this to be wrong always goes.
    max_good_pairs_lost: Share = 0.02  # What catching the less doubtful ones may cost.


# Only empty and excluded lines go.
UNFILTERED: Overrides = {
    "repair_text": False,
    "strip_numbering": False,
    "split_articles": False,
    "max_words": 0,
    "min_letter_share": 0,
    "max_repeated_share": 1,
    "drop_uneven_lengths": False,
    "drop_untranslated": False,
    "drop_duplicates": False,
    "drop_wrong_language": False,
    "drop_non_translations": False,
}

_BEEGUN = {**UNFILTERED, "repair_text": True, "min_words": 5, "max_words": 200}

PRESETS: dict[str, Overrides] = {
    "unfiltered": UNFILTERED,
    # The study chose its least length for each corpus and does not give it.
    "hayward": {
        "plain_punctuation": True,
        "strip_leading_signs": True,
        "min_words": 4,
        "max_words": 0,
        "min_letter_share": 0,
        "drop_duplicates": False,
    },
    # Moses' clean-corpus-n, which the study ran, also refuses a ratio over 9.
    "beegun": {**_BEEGUN, "drop_uneven_lengths": True, "max_length_ratio": 9},
    "beegun-mono": {**_BEEGUN, "drop_duplicates": True},
    "abdullah": {**UNFILTERED, "repair_text": True, "lower_case": True},
}
