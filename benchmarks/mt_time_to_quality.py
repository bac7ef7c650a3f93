"""Dev chrF++ of Marian after ten minutes, and of Ulimi's defaults after two and a half."""

import harness

parser = harness.parser(__doc__, peer=True)
parser.add_argument(
    "--rates", type=float, nargs="+", default=[1e-3, 2e-3, 4e-3], help="Marian's, to choose from"
)
parser.add_argument("--trial-steps", type=int, default=100)


def main(options):
    dev = harness.pair(options.data, "flores200/dev")
    # At this budget less dropout than the reference shape's 0.3 favours the peer.
    shared = "--dev", *dev, "--dropout", 0.1
    losses = dict.fromkeys(options.rates, 0.0)
    for rate in options.rates if len(options.rates) > 1 else ():
        losses[rate] = harness.marian(options, *shared, "--rate", rate, "--steps", options.trial_steps)[
            "dev_loss"
        ]
        harness.report("marian trial", rate=rate, dev_loss=losses[rate])
    rate = min(losses, key=losses.get)
    harness.report(
        "marian",
        rate=rate,
        **harness.marian(options, *shared, "--rate", rate, "--seconds", 600, "--translate"),
    )

    model = options.out / "quick"
    files = harness.pair(options.data, "autshumato-eng-zul/train")
    trained = harness.ulimi("mt", "train", *files, "--out", model, "--minutes", 2.5)
    scores = harness.ulimi("mt", "eval", model, *dev)
    harness.report("ulimi", chrf=scores["chrf"], steps=trained["steps"], seconds=trained["seconds"])


if __name__ == "__main__":
    main(parser.parse_args())
