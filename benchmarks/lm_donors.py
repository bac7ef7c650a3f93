"""What a donor saves in test bits per character, on five samples of 100 sentences with no other dev text."""

import harness
import numpy as np

from ulimi import lm, text

SAMPLES, SENTENCES = 5, 100


def bits(data, out, target, donor, rules, samples, sentences):
    lines, figures = text.read_lines(data / target.format("train")).lines, []
    for seed in range(samples):
        chosen = sorted(np.random.default_rng(100 + seed).permutation(len(lines))[:sentences])
        helped = {"donors": data / donor, "rules": rules} if rules else {}
        model = out / f"donor-{target[-3:]}-{sentences}-{rules}-{seed}"
        lm.train(lines=[lines[row] for row in chosen], out=model, overwrite=True, **helped)
        figures.append(lm.evaluate(model, data / target.format("test")).bpc)
    return float(np.mean(figures))


if __name__ == "__main__":
    options = harness.parser(__doc__).parse_args()
    for target, donor, kinds, samples, sentences in (
        ("ud-uyghur/{}.uig", "ud-turkish/train.tur", ("none", "learn", "tur-uig"), SAMPLES, SENTENCES),
        ("isolezwe-xho/{}.xho", "isolezwe/dev.zul", ("none", "learn"), 1, SENTENCES),
        ("isolezwe-xho/{}.xho", "isolezwe/dev.zul", ("learn",), 1, 10_000),
    ):
        found = {
            rules: bits(options.data, options.out, target, donor, rules, samples, sentences)
            for rules in (None, *kinds)
        }
        for rules, bpc in found.items():
            harness.report(
                target, sentences=sentences, rules=rules, bpc=bpc, saved=100 * (1 - bpc / found[None])
            )
