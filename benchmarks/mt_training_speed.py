"""Real target tokens a second beside Marian: one shape, batch, optimiser and set of dropout sites.

To hide bf16 on a processor that has it, set ONEDNN_MAX_CPU_ISA=AVX2 and ATEN_CPU_CAPABILITY=avx2.
"""

from statistics import median

import harness

AS_THE_PEER = {
    **harness.REFERENCE_SHAPE,
    "dropout": 0.3,
    "batch_tokens": 2000,
    "optimiser": "adamw",
    "learning_rate": 1e-3,
    "checks": 1,
    **dict.fromkeys(("source_dropout", "target_dropout", "joined", "spelling_weight", "lexicon_weight"), 0),
}

parser = harness.parser(__doc__, peer=True)
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--steps", type=int, default=25)


def main(options):
    files, ratios = harness.pair(options.data, "autshumato-eng-zul/train"), []
    for _ in range(options.rounds):  # Turn about, since a shared machine drifts.
        peer = harness.marian(options, "--steps", options.steps)
        run = "--out", options.out / "speed", "--overwrite", "--steps", options.steps
        ours = harness.ulimi("mt", "train", *files, *run, settings=AS_THE_PEER)
        speed, chosen = ours["target_tokens_per_second"], ours["settings"]["model"]["precision"]
        harness.report("ulimi", tokens_per_second=speed, peak_gb=ours["peak_gb"], precision=chosen)
        harness.report("marian", **peer, precision=harness.precision())
        ratios.append(speed / peer["tokens_per_second"])
    harness.report("ratio", median=median(ratios))


if __name__ == "__main__":
    main(parser.parse_args())
