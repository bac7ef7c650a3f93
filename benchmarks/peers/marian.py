"""Marian from transformers at the reference shape, trained as a careful user would. Prints one JSON object.

It runs in the peers' own environment and imports nothing of Ulimi. Batches are sorted by length to spare
padding, AdamW is the fused one, and there is no dropout inside attention or the feed-forward layer.
"""

import argparse
import io
import json
import random
import time
from pathlib import Path

import sacrebleu
import sentencepiece
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import MarianConfig, MarianMTModel

PAD, UNK, BOS, EOS = range(4)
VOCABULARY, BATCH_TOKENS, UNTIMED_STEPS = 4000, 2000, 3


def read(path):
    return Path(path).read_text(encoding="utf-8").split("\n")[:-1]


def padded(rows):
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD)


def epochs(pairs, chance):
    while True:
        chance.shuffle(pairs)
        batches, tokens = [[]], 0
        for pair in sorted(pairs, key=lambda pair: (max(map(len, pair)), len(pair[1]))):
            if tokens >= BATCH_TOKENS:
                batches.append([])
                tokens = 0
            batches[-1].append(pair)
            tokens += len(pair[1])
        yield from chance.sample(batches, len(batches))


def loss_of(model, batch, smoothing):
    source, target = (padded(side).to(model.device) for side in zip(*batch, strict=True))
    previous = functional.pad(target[:, :-1], (1, 0), value=BOS)
    logits = model(source, source != PAD, decoder_input_ids=previous, use_cache=False).logits
    return functional.cross_entropy(
        logits.flatten(0, 1), target.flatten(), ignore_index=PAD, label_smoothing=smoothing
    )


def train(model, pairs, options):
    optimiser = torch.optim.AdamW(model.parameters(), options.rate, (0.9, 0.98), fused=True)
    began, tokens = time.perf_counter(), 0
    for step, batch in enumerate(epochs(pairs, random.Random(1))):
        if step == UNTIMED_STEPS:
            timed_from, tokens = time.perf_counter(), 0
        spent = step / options.steps if options.steps else (time.perf_counter() - began) / options.seconds
        if spent >= 1:
            return {"steps": step, "tokens_per_second": tokens / (time.perf_counter() - timed_from)}
        optimiser.param_groups[0]["lr"] = options.rate * min(spent / 0.15, (1 - spent) / 0.85)
        with torch.autocast(model.device.type, torch.bfloat16, enabled=options.precision == "bf16"):
            loss = loss_of(model, batch, 0.1)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        tokens += sum(len(target) for _, target in batch)
    raise AssertionError("The epochs never end.")


def best_chrf(model, pieces, pairs, references):
    """Beam 5, with whichever length penalty scores best on these same lines."""
    order = sorted(range(len(pairs)), key=lambda row: len(pairs[row][0]))
    beams = []
    for start in range(0, len(order), 25):
        source = padded([pairs[row][0] for row in order[start : start + 25]]).to(model.device)
        found = model.generate(
            source,
            attention_mask=source != PAD,
            num_beams=5,
            num_return_sequences=5,
            max_new_tokens=int(1.5 * source.shape[1]) + 10,
            output_scores=True,
            return_dict_in_generate=True,
        )
        rows = [[unit for unit in row if unit > EOS] for row in found.sequences.tolist()]
        scored = list(zip(rows, found.sequences_scores.tolist(), strict=True))
        beams += [scored[at : at + 5] for at in range(0, len(scored), 5)]

    def chrf(penalty):
        chosen = [max(beam, key=lambda one: one[1] * (len(one[0]) + 1) ** (1 - penalty))[0] for beam in beams]
        return sacrebleu.corpus_chrf(
            pieces.decode(chosen), [[references[row] for row in order]], word_order=2
        )

    return max(chrf(penalty).score for penalty in (1, 1.5, 2, 3))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=2)
    parser.add_argument("--dev", nargs=2)
    parser.add_argument("--translate", action="store_true", help="score dev by chrF++ as well as by loss")
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--rate", type=float, default=1e-3)
    parser.add_argument("--dropout", type=float, default=0.3)
    parser.add_argument("--device", required=True)
    parser.add_argument("--precision", choices=["bf16", "fp32"], required=True)
    options = parser.parse_args()

    sides, proto = [read(path) for path in options.files], io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sides[0] + sides[1]),
        model_writer=proto,
        model_type="bpe",
        vocab_size=VOCABULARY,
        character_coverage=1.0,
        pad_id=PAD,
        unk_id=UNK,
        bos_id=BOS,
        eos_id=EOS,
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())

    def encode(both):
        return list(zip(*(pieces.encode(side, add_eos=True) for side in both), strict=True))

    torch.manual_seed(1)
    shape = {"layers": 3, "attention_heads": 4, "ffn_dim": 1024}
    config = MarianConfig(
        vocab_size=VOCABULARY,
        d_model=256,
        dropout=options.dropout,
        activation_function="relu",
        scale_embedding=True,
        pad_token_id=PAD,
        eos_token_id=EOS,
        forced_eos_token_id=EOS,
        decoder_start_token_id=BOS,
        **{f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in shape.items()},
    )
    model = MarianMTModel(config).to(options.device).train()
    result = train(model, encode(sides), options)
    if options.dev:
        dev = [read(path) for path in options.dev]
        pairs = encode(dev)
        with torch.inference_mode():
            losses = [loss_of(model.eval(), pairs[at : at + 50], 0.0) for at in range(0, len(pairs), 50)]
            result["dev_loss"] = torch.stack(losses).mean().item()
            if options.translate:
                result["chrf"] = best_chrf(model, pieces, pairs, dev[1])
    print(json.dumps(result))


if __name__ == "__main__":
    main()
