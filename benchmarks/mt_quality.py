"""Test scores of `ulimi mt train` with nothing but files and a budget."""

import harness

from ulimi import text

MEMAT = ["memat-medical/train", "memat-government/train"]
# Name: training sets, test set, languages, minutes, options.
RUNS = {
    "zulu": (["autshumato-eng-zul/train"], "autshumato-eval/test", ("eng", "zul"), 10, []),
    "bible": (["bible-eng-yor/train"], "bible-eng-yor/test", ("yor", "eng"), 10, []),
    "small": (["memat-medical/train"], "memat-medical/test", ("eng", "xho"), 2, []),
    "large": ([*MEMAT, "memat-bible/train"], "autshumato-eval/test", ("eng", "xho"), 3, []),
    "cleaned": (MEMAT, "autshumato-eval/test", ("eng", "xho"), 2.5, []),
    "raw": (MEMAT, "autshumato-eval/test", ("eng", "xho"), 2.5, ["--no-clean"]),
}
SMALL_PAIRS = 2000

parser = harness.parser(__doc__)
parser.add_argument("runs", nargs="+", choices=RUNS)


def main(options):
    for name in options.runs:
        stems, test, languages, minutes, more = RUNS[name]
        files = [path for stem in stems for path in harness.pair(options.data, stem, *languages)]
        if name == "small":
            whole, files = files, harness.pair(options.out, "sample", *languages)
            for source, sample in zip(whole, files, strict=True):
                text.write_lines(sample, text.read_lines(source).lines[::4][:SMALL_PAIRS])
        model = options.out / name
        trained = harness.ulimi(
            "mt", "train", *files, "--out", model, "--overwrite", "--minutes", minutes, *more
        )
        scores = harness.ulimi("mt", "eval", model, *harness.pair(options.data, test, *languages))
        harness.report(
            name,
            **{key: scores[key] for key in ("chrf", "chrf_interval", "bleu", "copy_chrf", "seen")},
            **{key: trained[key] for key in ("pairs", "parameters", "epochs", "wall_seconds", "peak_gb")},
        )


if __name__ == "__main__":
    main(parser.parse_args())
