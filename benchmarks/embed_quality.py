"""Yoruba and English vectors from the public corpora, aligned on a lexicon learned from MENYO-20k."""

import harness

TEXT = {
    "yor": ["masakhanews-yor/train.tsv", "menyo20k/train.yor"],
    "eng": ["masakhanews-eng/train.tsv", "english-news/train.eng", "menyo20k/train.eng"],
}

parser = harness.parser(__doc__)
parser.add_argument("--subword", action="store_true")


def main(options):
    for language, names in TEXT.items():
        files, out = [options.data / name for name in names], options.out / f"vectors-{language}"
        more = ["--lang", language, "--threads", 1, "--overwrite", *["--subword"] * options.subword]
        trained = harness.ulimi("embed", "train", *files, "--out", out, *more, settings={"marks": False})
        harness.report(language, **{key: trained[key] for key in ("words", "vocabulary", "wall_seconds")})
    sides = [options.out / f"vectors-{language}" for language in TEXT]
    parallel = [f"--parallel={path}" for path in harness.pair(options.data, "menyo20k/train", *TEXT)]
    aligned = harness.ulimi(
        "embed", "align", *sides, *parallel, "--out", options.out / "aligned", "--overwrite"
    )
    del aligned["out"], aligned["settings"]
    harness.report("aligned", **aligned)


if __name__ == "__main__":
    main(parser.parse_args())
