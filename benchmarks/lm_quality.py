"""Test bits per character on isolezwe: the default n-gram model, a network, their mixture, and adaptation."""

import harness

if __name__ == "__main__":
    parser = harness.parser(__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    options = parser.parse_args()
    train, dev, test = (options.data / f"isolezwe/{name}.zul" for name in ("train", "dev", "test"))
    models = {name: options.out / f"isolezwe-{name}" for name in ("ngram", "neural", "partner", "mixture")}

    def make(name, *arguments):
        made = harness.ulimi("lm", *arguments, "--dev", dev, "--out", models[name])
        harness.report(name, dev_bpc=made["dev_bpc"], seconds=made["wall_seconds"], peak_gb=made["peak_gb"])

    make("neural", "train", train, "--arch", "neural", "--minutes", options.minutes)
    make("ngram", "train", train)
    make("partner", "train", train, "--units", models["neural"])
    make("mixture", "mix", models["neural"], models["partner"], "--context")
    for name, *manner in (
        ["ngram"],
        ["ngram", "--adapt"],
        ["neural"],
        ["neural", "--context"],
        ["neural", "--adapt"],
        ["mixture", "--context"],
        ["mixture", "--adapt"],
    ):
        scored = harness.ulimi("lm", "eval", models[name], test, *manner)
        harness.report(" ".join([name, *manner]), test_bpc=scored["bpc"], seconds=scored["wall_seconds"])
