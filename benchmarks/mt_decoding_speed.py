"""Sentences a second at beam 5: the default model beside stock CTranslate2 int8 with the 3+3 shape.

Ulimi trains both for the same time. Its own figure covers all of `translate`; the peer's covers only
SentencePiece and `translate_batch`, with the best of several thread and batch settings.
"""

import os
import subprocess
import sys
import time
from statistics import median

import ctranslate2
import harness
import sentencepiece

import ulimi
from ulimi import mt, text
from ulimi.mt import casing, metrics

parser = harness.parser(__doc__)
parser.add_argument("--minutes", type=float, default=2.5)


def timed(translate, lines):
    began = time.perf_counter()
    return translate(lines), len(lines) / (time.perf_counter() - began)


def stock(folder, workers, threads, batch):
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "segmenter.model"))
    engine = ctranslate2.Translator(
        str(folder / "ctranslate2"), compute_type="int8", inter_threads=workers, intra_threads=threads
    )

    # Without them a briefly trained model loops, which would cost the peer both time and chrF++.
    decoding = ulimi.info(folder)["details"]["directions"][0]["decoding"]
    penalties = {name: decoding[name] for name in ("length_penalty", "repetition_penalty")}

    def translate(lines):
        sources = pieces.encode([casing.mark(f" {line}") for line in lines], out_type=str)
        results = engine.translate_batch(sources, beam_size=5, max_batch_size=batch, **penalties)
        return [casing.unmark(pieces.decode(result.hypotheses[0])).strip() for result in results]

    return translate


def one_line_seconds(model):
    began = time.perf_counter()
    command = [sys.executable, "-m", "ulimi", "mt", "translate", model]
    subprocess.run(command, input=b"The children are going to school.", capture_output=True, check=True)
    return time.perf_counter() - began


def main(options):
    files = harness.pair(options.data, "autshumato-eng-zul/train")
    default, reference = options.out / "quick", options.out / "reference"
    for model, settings in ((default, {}), (reference, harness.REFERENCE_SHAPE)):
        trained = harness.ulimi(
            "mt", "train", *files, "--out", model, "--minutes", options.minutes, settings=settings
        )
        harness.report(model.name, steps=trained["steps"], peak_gb=trained["peak_gb"])

    test, cores = text.read_pairs(harness.pair(options.data, "flores200/test")), os.cpu_count()
    choices = [
        stock(reference, *threads, batch) for threads in ((1, cores), (cores, 1)) for batch in (8, 32, 64)
    ]
    peer = max(choices, key=lambda translate: timed(translate, test.source[:400])[1])
    ours = mt.load(default).translate
    rounds = [(timed(ours, test.source), timed(peer, test.source)) for _ in range(3)]
    ours_speed, peer_speed = (median(speed for _, speed in side) for side in zip(*rounds, strict=True))
    harness.report("sentences a second", ulimi=ours_speed, stock=peer_speed, ratio=ours_speed / peer_speed)

    (translations, _), (stock_translations, _) = rounds[0]
    harness.report("characters", ulimi=len("".join(translations)), stock=len("".join(stock_translations)))
    rivals = {"stock": stock_translations, "3+3 decoded by Ulimi": mt.load(reference).translate(test.source)}
    for name, theirs in rivals.items():
        scores = metrics.score_lines(translations, [test.target], against=theirs)
        other = scores.comparison
        harness.report(
            f"chrF++ against {name}", ulimi=scores.chrf, other=other.chrf, p_value=other.chrf_p_value
        )
    harness.report("one line, whole process", seconds=median(one_line_seconds(default) for _ in range(5)))


if __name__ == "__main__":
    main(parser.parse_args())
