"""Yoruba and English vectors from the public corpora, aligned on a lexicon learned from MENYO-20k."""

import harness

LANGUAGES = ("yor", "eng")
# Each language's text: on different subjects, or the two sides of the same text.
TEXT = {
    "news": [
        ["masakhanews-yor/train.tsv", "menyo20k/train.yor"],
        ["masakhanews-eng/train.tsv", "english-news/train.eng", "menyo20k/train.eng"],
    ],
    "translated": [[f"bible-eng-yor/train.{name}", f"menyo20k/train.{name}"] for name in LANGUAGES],
}

parser = harness.parser(__doc__)
parser.add_argument("text", choices=TEXT)
parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="for `embed train`")


def main(options):
    for language, names in zip(LANGUAGES, TEXT[options.text], strict=True):
        files, out = [options.data / name for name in names], options.out / f"vectors-{language}"
        more = ["--lang", language, "--threads", 1, "--overwrite", *(f"--set={one}" for one in options.set)]
        trained = harness.ulimi("embed", "train", *files, "--out", out, *more, settings={"marks": False})
        harness.report(language, **{key: trained[key] for key in ("words", "vocabulary", "wall_seconds")})
    sides = [options.out / f"vectors-{language}" for language in LANGUAGES]
    parallel = [f"--parallel={path}" for path in harness.pair(options.data, "menyo20k/train", *LANGUAGES)]
    aligned = harness.ulimi(
        "embed", "align", *sides, *parallel, "--out", options.out / "aligned", "--overwrite"
    )
    del aligned["out"], aligned["settings"]
    harness.report("aligned", **aligned)


if __name__ == "__main__":
    main(parser.parse_args())
