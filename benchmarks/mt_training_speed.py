"""Real target tokens a second beside Marian: one shape, batch, optimiser and set of dropout sites.

To hide bf16 on a processor that has it, set ONEDNN_MAX_CPU_ISA=AVX2 and ATEN_CPU_CAPABILITY=avx2.
"""

from statistics import median

import harness

AS_THE_PEER = {
    "vocabulary": 4000,
    "dropout": 0.3,
    "optimiser": "adamw",
    "learning_rate": 1e-3,
    "checks": 1,
    **dict.fromkeys(("source_dropout", "target_dropout", "joined", "spelling_weight", "lexicon_weight"), 0),
}

# Layers on each side, width, heads, hidden size, and target units in a batch.
SHAPES = {"reference": (3, 256, 4, 1024, 2000), "base": (6, 512, 8, 2048, 8000)}

parser = harness.parser(__doc__, peer=True)
parser.add_argument("--rounds", type=int, default=3)
parser.add_argument("--steps", type=int, default=25)
parser.add_argument("--shape", choices=SHAPES, default="reference")


def main(options):
    files, ratios = harness.pair(options.data, "autshumato-eng-zul/train"), []
    *shape, batch = SHAPES[options.shape]
    layers, width, heads, hidden = shape
    settings = AS_THE_PEER | {"width": width, "heads": heads, "batch_tokens": batch}
    for side in ("encoder", "decoder"):
        settings |= {f"{side}_layers": layers, f"{side}_hidden": hidden}
    for _ in range(options.rounds):  # Turn about, since a shared machine drifts.
        peer = harness.marian(options, "--steps", options.steps, "--shape", *shape, "--batch-tokens", batch)
        run = "--out", options.out / "speed", "--overwrite", "--steps", options.steps
        ours = harness.ulimi("mt", "train", *files, *run, settings=settings)
        speed, chosen = ours["target_tokens_per_second"], ours["settings"]["model"]["precision"]
        harness.report("ulimi", tokens_per_second=speed, peak_gb=ours["peak_gb"], precision=chosen)
        harness.report("marian", **peer, precision=harness.precision())
        ratios.append(speed / peer["tokens_per_second"])
    harness.report("ratio", median=median(ratios))


if __name__ == "__main__":
    main(parser.parse_args())
