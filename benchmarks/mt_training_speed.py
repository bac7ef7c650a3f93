"""Real target tokens a second beside Marian: one shape, batch, optimiser and set of dropout sites."""

import os
from statistics import median

import harness

parser = harness.parser(__doc__, peer=True)
parser.add_argument("--avx2", action="store_true", help="hide AVX-512 and bf16, as most laptops lack them")
parser.add_argument("--rounds", type=int, default=3)


def main(options):
    if options.avx2:
        os.environ |= {
            "ONEDNN_MAX_CPU_ISA": "AVX2",
            "ATEN_CPU_CAPABILITY": "avx2",
            "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        }
        os.environ |= {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    same = {"dropout": 0.3, "batch_tokens": 2000, "optimiser": "adamw", "learning_rate": 1e-3, "checks": 1}
    plain = dict.fromkeys(("source_dropout", "target_dropout", "bpe_dropout", "joined", "spliced"), 0)
    speeds = []
    for _ in range(options.rounds):  # Turn about, since a shared machine drifts.
        precision, steps = ("fp32", 15) if options.avx2 else ("bf16", 25)
        peer = harness.marian(options, "--steps", steps, "--precision", precision)
        ours = harness.ulimi(
            *("mt", "train", *harness.pair(options.data, "autshumato-eng-zul/train")),
            *("--out", options.out / "speed", "--overwrite", "--steps", 3 * steps),
            settings=harness.REFERENCE_SHAPE | same | plain,
        )
        speeds.append((ours["target_tokens_per_second"], peer["tokens_per_second"]))
        chosen = ours["settings"]["model"]["precision"]
        harness.report("ulimi", tokens_per_second=speeds[-1][0], peak_gb=ours["peak_gb"], precision=chosen)
        harness.report(
            "marian", tokens_per_second=speeds[-1][1], peak_gb=peer["peak_gb"], precision=precision
        )
    harness.report("ratio", median=median(ours / peer for ours, peer in speeds))


if __name__ == "__main__":
    main(parser.parse_args())
