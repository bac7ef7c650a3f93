"""Whether a translator into isiZulu and isiXhosa writes the one that it is asked for."""

import harness

from ulimi import classify, mt, text
from ulimi.mt import metrics

# The judge learns from news and government text in both, none of which a translator here trains on.
JUDGED_ON = {
    "zul": ["isolezwe/dev.zul", "nchlt/train.zul"],
    "xho": ["isolezwe-xho/train.xho", "nchlt/train.xho"],
}
LINES = 3000

parser = harness.parser(__doc__)
parser.add_argument("models", nargs="+")


def judge(options):
    rows = [
        (line, language)
        for language, names in JUDGED_ON.items()
        for name in names
        for line in text.read_lines(options.data / name).lines[:LINES]
    ]
    classify.train(rows=rows, out=options.out / "nguni-judge", settings={"lead": 0, "word_share": 0.3})
    return classify.load(options.out / "nguni-judge")


def main(options):
    classifier = judge(options)

    def wrong(lines, language):
        return 100 * sum(one.label != language for one in classifier.predict(lines)) / len(lines)

    for stem, languages in (("autshumato-eval/test", JUDGED_ON), ("memat-medical/test", ["xho"])):
        sources = text.read_lines(options.data / f"{stem}.eng").lines
        references = {one: text.read_lines(options.data / f"{stem}.{one}").lines for one in languages}
        harness.report(f"references of {stem}", **{one: wrong(references[one], one) for one in languages})
        for model in options.models:
            outputs = {one: mt.load(model).translate(sources, to=one) for one in languages}
            figures = {f"wrong_{one}": wrong(outputs[one], one) for one in languages}
            if "zul" in outputs:
                test = metrics.score_lines(outputs["xho"], [references["xho"]], against=outputs["zul"])
                gain, p_value = test.comparison.chrf_difference, test.comparison.chrf_p_value
                figures |= {"xho": test.chrf, "zul_as_xho": test.chrf - gain, "p_value": p_value}
            harness.report(f"{model} on {stem}", **figures)


if __name__ == "__main__":
    main(parser.parse_args())
