"""A fine-tuned base beside the default trained from scratch, with the same minutes."""

import harness

from ulimi import classify, mt, text
from ulimi.classify import metrics as classification
from ulimi.mt import metrics as translation
from ulimi.pretrained.vocabulary import Vocabulary

parser = harness.parser(__doc__)
parser.add_argument("name", choices=["t5", "xlm-r"])
parser.add_argument("--minutes", default=10)
parser.add_argument("--lines", type=int, default=1500, help="of the translation test set, evenly spaced")


def trained(options, command, base, *arguments):
    """Models that `--out` already holds are kept."""
    for name, more in (("scratch", []), ("tuned", ["--base", base])):
        out = options.out / f"{options.name}-{name}"
        done = harness.ulimi(command, "train", *arguments, *more, "--minutes", options.minutes, "--out", out)
        harness.report(name, **{key: done.get(key) for key in ("seconds", "epochs", "peak_gb")})
        yield out


def translating(options):
    train, dev, test = (
        harness.pair(options.data, f"menyo20k/{one}", "yor", "eng") for one in ("train", "dev", "test")
    )
    scratch, tuned = trained(options, "mt", "google-t5/t5-small", *train, *(f"--dev={one}" for one in dev))
    sample = text.read_pairs(test).spaced(options.lines)
    theirs, ours = (mt.translate(model, lines=sample.source) for model in (scratch, tuned))
    harness.report(
        "tuned against scratch", **translation.score_lines(ours, [sample.target], against=theirs).as_dict()
    )
    vocabulary = Vocabulary.load(tuned / "transformers")
    lines = list(map(text.normalise, text.read_lines(train[0]).lines))
    changed = [
        line
        for line, ids in zip(lines, vocabulary.encode(lines), strict=True)
        if vocabulary.decode(ids) != line
    ]
    harness.report("Yoruba lines", lines=len(lines), changed=changed)


def classifying(options):
    train, dev, test = (options.data / f"masakhanews-yor/{one}.tsv" for one in ("train", "dev", "test"))
    models = trained(options, "classify", "FacebookAI/xlm-roberta-base", train, "--dev", dev)
    theirs, ours = (classify.evaluate(model, test) for model in list(models))
    said = ([one.label for one in result.predictions] for result in (ours, theirs))
    scores = {
        name: repr(one.estimates["f1_weighted"]) for name, one in (("tuned", ours), ("scratch", theirs))
    }
    harness.report(
        "weighted F1", **scores, test=repr(classification.paired_test(ours.true, *said)["f1_weighted"])
    )


if __name__ == "__main__":
    options = parser.parse_args()
    (translating if options.name == "t5" else classifying)(options)
