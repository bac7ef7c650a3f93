"""Fine-tuning throughput and memory beside transformers' Trainer, on the same base model and text."""

import tempfile
from pathlib import Path

import harness

PEER = Path(__file__).parent / "peers/trainer.py"
PIECES = 64


def translating(options, out, settings):
    files = harness.pair(options.data, "menyo20k/train", "yor", "eng")
    common = ["--base", "google-t5/t5-small", "--steps", options.steps]
    given = {"dropout": 0, "checks": 1, "dev_pairs": 1} | settings
    if out is None:
        return common, files
    ours = harness.ulimi("mt", "train", *files, *common, "--no-clean", "--out", out, settings=given)
    plain = Path(out, "transformers")
    return ours | {"texts_per_second": ours["target_tokens_per_second"] / mean_pieces(plain, files[1])}


def mean_pieces(folder, path):
    from ulimi import text
    from ulimi.pretrained.vocabulary import Vocabulary

    rows = Vocabulary.load(folder).encode(text.read_lines(path).lines)
    return sum(len(row) + 1 for row in rows) / len(rows)


def classifying(options, out, settings):
    table = options.data / "masakhanews-yor/train.tsv"
    common = ["--base", "FacebookAI/xlm-roberta-base", "--steps", max(options.steps // 4, 2)]
    if out is None:
        return [*common, "--pieces", PIECES], [table]
    dev = Path(out).with_suffix(".tsv")
    dev.write_bytes(b"".join(table.with_name("dev.tsv").read_bytes().splitlines(keepends=True)[:3]))
    given = {"dropout": 0, "checks": 1, "max_pieces": PIECES} | settings
    return harness.ulimi("classify", "train", table, *common, "--dev", dev, "--out", out, settings=given)


VARIANTS = {
    "t5": (translating, {"default": {}, "no new subwords": {"new_pieces": 0}, "LoRA": {"method": "lora"}}),
    "xlm-r": (classifying, {"default": {}, "LoRA": {"method": "lora"}}),
}


def main():
    parser = harness.parser(__doc__, peer=True)
    parser.add_argument("name", choices=VARIANTS)
    parser.add_argument("--steps", type=int, default=16)
    options = parser.parse_args()
    job, variants = VARIANTS[options.name]
    arguments, files = job(options, None, {})
    peer = harness.run(
        options.peer, PEER, *files, *arguments, "--batch", 16, "--precision", harness.precision()
    )
    harness.report("Trainer", **peer)
    for name, settings in variants.items():
        with tempfile.TemporaryDirectory() as folder:
            ours = job(options, Path(folder, "model"), settings)
        rate = ours["texts_per_second"]
        harness.report(
            name, texts_per_second=rate, ratio=rate / peer["texts_per_second"], peak_gb=ours["peak_gb"]
        )


if __name__ == "__main__":
    main()
