"""transformers' own Trainer at its best settings, timed over a few steps. Prints JSON."""

import argparse
import csv
import json
import tempfile
import time
from pathlib import Path

import torch
import transformers
from transformers.trainer_pt_utils import get_length_grouped_indices


class Clock(transformers.TrainerCallback):
    def __init__(self):
        self.ends = []

    def on_step_end(self, *arguments, **options):
        self.ends.append(time.perf_counter())


def translation(options, tokenizer):
    sources, targets = (Path(path).read_text(encoding="utf-8").split("\n")[:-1] for path in options.files)
    encoded = tokenizer(sources, text_target=targets)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(options.base, dropout_rate=0.0)
    return encoded, model, transformers.DataCollatorForSeq2Seq(tokenizer, model)


def classification(options, tokenizer):
    with Path(options.files[0]).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    labels = sorted({row["category"] for row in rows})
    texts = [f"{row['headline']} {row['text']}" for row in rows]
    encoded = tokenizer(texts, truncation=True, max_length=options.pieces + 2)
    encoded["labels"] = [labels.index(row["category"]) for row in rows]
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        options.base, num_labels=len(labels), hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
    )
    return encoded, model, transformers.DataCollatorWithPadding(tokenizer)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    for name, kind in (("base", str), ("precision", str), ("steps", int), ("batch", int), ("pieces", int)):
        parser.add_argument(f"--{name}", type=kind)
    options = parser.parse_args()
    task = translation if len(options.files) == 2 else classification
    encoded, model, collator = task(options, transformers.AutoTokenizer.from_pretrained(options.base))
    rows = [dict(zip(encoded.keys(), row, strict=True)) for row in zip(*encoded.values(), strict=True)]
    # Its `group_by_length` starts with the longest texts, so the steps timed are an even sample of it.
    torch.manual_seed(0)
    order = get_length_grouped_indices([len(row["input_ids"]) for row in rows], options.batch)
    batches = [order[at : at + options.batch] for at in range(0, len(order) - options.batch, options.batch)]
    batches.sort(key=lambda batch: max(len(rows[row]["input_ids"]) for row in batch))
    timed = [batches[int((step + 0.5) * len(batches) / options.steps)] for step in range(options.steps)]
    rows, clock = [rows[row] for batch in (timed[0], *timed) for row in batch], Clock()
    count = options.steps * options.batch
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            folder,
            max_steps=options.steps + 1,
            per_device_train_batch_size=options.batch,
            train_sampling_strategy="sequential",
            optim="adamw_torch_fused",
            bf16=options.precision == "bf16",
            use_cpu=not torch.cuda.is_available(),
            save_strategy="no",
            report_to=[],
            disable_tqdm=True,
        )
        trainer = transformers.Trainer(model, arguments, collator, rows, callbacks=[clock])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    # The first step is left out, as Ulimi's is.
    print(json.dumps({"texts_per_second": count / (clock.ends[-1] - clock.ends[0])}))


if __name__ == "__main__":
    main()
