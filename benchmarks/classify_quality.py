"""The classifiers' figures on MasakhaNEWS. `--on dev` is for development and never opens a test set."""

import statistics
import subprocess
import sys
import time
import unicodedata
from itertools import product

import harness
import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from ulimi import classify, text
from ulimi.classify import metrics
from ulimi.lexicon.entries import mutual_entries

SHARED = ["entertainment", "health", "politics", "sports"]
# For each language, parallel text with English.
PARALLEL = {"yor": ["menyo20k/train"], "xho": ["memat-medical/train", "mafand-eng-xho/dev"]}
SHUFFLES, SAMPLES, FEW = 3, 5, 100
# The peer's grid: blocks of features, C, class weights. It reads text with no marks, which helps it.
GRID = list(product(["letters", "words", "letters words"], [0.3, 1, 3, 10], [None, "balanced"]))


def table(options, language, split):
    return options.data / f"masakhanews-{language}/{split}.tsv"


def rows(options, language, *splits):
    read = text.read_labelled([table(options, language, split) for split in splits])
    return list(zip(read.texts, read.labels, strict=True))


def parallel(options, language):
    return [path for stem in PARALLEL[language] for path in harness.pair(options.data, stem, "eng", language)]


def train(options, *files, **arguments):
    out = options.out / "classifier"
    classify.train(*files, out=out, overwrite=True, threads=options.threads, **arguments)
    return out


def f1(true, predicted):
    return 100 * f1_score(true, predicted, average="weighted")


def answers(model, texts):
    return [prediction.label for prediction in classify.load(model).predict(texts)]


class Peer:
    """scikit-learn's LinearSVC on TF-IDF. Texts are counted once; a fold keeps the features it trains on."""

    def __init__(self, examples):
        texts = [text.strip_marks(line) for line, _ in examples]
        self.labels = np.array([label for _, label in examples])
        self.counts = {
            "letters": CountVectorizer(analyzer="char_wb", ngram_range=(2, 5)).fit_transform(texts),
            "words": CountVectorizer(ngram_range=(1, 2), token_pattern=r"\w+").fit_transform(texts),
        }

    def answers(self, taught, held):
        blocks = {}
        for name, counts in self.counts.items():
            counts = counts[:, counts[taught].getnnz(axis=0) >= 2]
            blocks[name] = TfidfTransformer(sublinear_tf=True).fit(counts[taught]).transform(counts)
        for names, cost, weights in GRID:
            matrix = sparse.hstack([blocks[name] for name in names.split()], format="csr")
            machine = LinearSVC(C=cost, class_weight=weights, random_state=0, tol=1e-2)
            yield machine.fit(matrix[taught], self.labels[taught]).predict(matrix[held]).tolist()


def cross_validation(options):
    """Ulimi chooses inside each fold. The peer gets whichever of its settings is best on these very folds."""
    for language in options.languages:
        examples = rows(options, language, "train", "dev")
        peer, turns = Peer(examples), []
        for shuffle in range(SHUFFLES):
            said = np.empty((1 + len(GRID), len(examples)), object)
            for taught, held in StratifiedKFold(5, shuffle=True, random_state=10 + shuffle).split(
                examples, peer.labels
            ):
                model = train(options, rows=[examples[row] for row in taught])
                said[:, held] = [
                    answers(model, [examples[row][0] for row in held]),
                    *peer.answers(taught, held),
                ]
            turns.append(said)
        true = peer.labels.tolist()
        scores = np.array([[f1(true, system.tolist()) for system in said] for said in turns])
        best = 1 + scores.mean(axis=0)[1:].argmax()
        tests = [
            metrics.paired_test(true, said[0].tolist(), said[best].tolist())["f1_weighted"] for said in turns
        ]
        harness.report(
            f"cross-validation {language}",
            ulimi=scores[:, 0].mean(),
            peer=scores[:, best].mean(),
            peer_settings=GRID[best - 1],
            differences=[round(test.difference, 2) for test in tests],
            p_values=[round(test.p_value, 3) for test in tests],
        )


def default(options):
    """No options, and every labelled article that is not in the set that is scored."""
    for language in options.languages:
        splits = ["train", "dev"] if options.on == "test" else ["train"]
        model, scored = options.out / f"news-{language}", table(options, language, options.on)
        files = [table(options, language, split) for split in splits]
        trained = harness.ulimi("classify", "train", *files, "--out", model, "--overwrite")
        result = harness.ulimi("classify", "eval", model, scored)
        texts, true = zip(*rows(options, language, options.on), strict=True)
        plain, taught = classify.load(model).predict(texts), rows(options, language, *splits)
        peer = Peer([*taught, *zip(texts, true, strict=True)])
        theirs = peer.answers(np.arange(len(taught)), len(taught) + np.arange(len(texts)))
        harness.report(
            f"default {language}",
            **{
                key: result[key]
                for key in ("f1_weighted", "f1_weighted_interval", "f1_macro", "accuracy", "seen")
            },
            peer_at_its_best=max(f1(true, said) for said in theirs),
            majority=result["majority"]["f1_weighted"],
            decomposed_alike=plain
            == classify.load(model).predict(unicodedata.normalize("NFD", one) for one in texts),
            marks_stripped=f1(true, answers(model, map(text.strip_marks, texts))),
            **{key: trained[key] for key in ("wall_seconds", "peak_gb")},
        )


def speed(options):
    """Whole processes: training on the Yoruba training set, and one line through the model."""
    model, line = options.out / "timed", []
    command = ["classify", "train", table(options, "yor", "train"), "--out", model, "--overwrite"]
    training = [harness.ulimi(*command)["wall_seconds"] for _ in range(3)]
    for _ in range(5):
        began = time.perf_counter()
        predict = [sys.executable, "-m", "ulimi", "classify", "predict", model]
        subprocess.run(predict, input="Ìdìbò ààrẹ\n".encode(), check=True, capture_output=True)
        line.append(time.perf_counter() - began)
    harness.report(
        "speed", training_seconds=statistics.median(training), one_line_seconds=statistics.median(line)
    )


def sample(examples, seed):
    return np.random.default_rng(seed).choice(len(examples), FEW, replace=False)


def few(options):
    """100 articles drawn at random, with and without the other training articles as unlabelled text."""
    for language in options.languages:
        pool, scored = rows(options, language, "train"), rows(options, language, options.on)
        texts, true = zip(*scored, strict=True)
        peer, held = Peer(pool + scored), np.arange(len(pool), len(pool) + len(scored))
        ours, theirs = [], []
        for seed in range(SAMPLES):
            taught = sample(pool, seed)
            given = [pool[row] for row in taught]
            more = [(), table(options, language, "train")]
            ours.append(
                [f1(true, answers(train(options, rows=given, unlabelled=one), texts)) for one in more]
            )
            theirs.append([f1(true, said) for said in peer.answers(taught, held)])
        alone, helped = np.mean(ours, axis=0)
        each = [round(scores[1], 1) for scores in ours]
        harness.report(
            f"few {language}",
            alone=alone,
            with_unlabelled=helped,
            each=each,
            peer=np.mean(theirs, axis=0).max(),
        )


def transfer(options):
    """English labels on the four shared topics. The unlabelled articles are of all five."""
    for language in options.languages:
        scored = [row for row in rows(options, language, options.on) if row[1] in SHARED]
        texts, true = zip(*scored, strict=True)
        pool = [row for row in rows(options, language, "train") if row[1] in SHARED]
        twenty = options.out / "twenty.tsv"
        text.write_table(twenty, ["text", "label"], [pool[row] for row in sample(pool, 0)[:20]])
        lexicon = options.out / "lexicon.tsv"
        text.write_table(
            lexicon, ["eng", language], mutual_entries(text.read_pairs(parallel(options, language)))
        )
        bridge, unlabelled = (
            {"parallel": parallel(options, language)},
            {"unlabelled": table(options, language, "train")},
        )
        runs = {
            "no transfer": {},
            "lexicon": {"lexicon": lexicon},
            "parallel": bridge,
            "parallel, unlabelled": bridge | unlabelled,
            "parallel, 20 labels": bridge | {"to_labelled": twenty},
            "parallel, unlabelled, 20 labels": bridge | unlabelled | {"to_labelled": twenty},
            "siamese, parallel, unlabelled": bridge | unlabelled | {"arch": "siamese"},
        }
        for name, arguments in runs.items():
            began, model = (
                time.perf_counter(),
                train(options, table(options, "eng", "train"), keep=SHARED, **arguments),
            )
            seconds = time.perf_counter() - began
            estimate = metrics.Scores.of(true, answers(model, texts)).estimates()["f1_weighted"]
            interval = [round(end, 1) for end in estimate.interval]
            harness.report(
                f"transfer {language}: {name}", f1_weighted=estimate.score, interval=interval, seconds=seconds
            )


def nahuatl(options):
    """Short texts and unbalanced labels: the dialects of the Axolotl corpus, by cross-validation."""
    import elotl.corpus

    file = options.out / "dialects.tsv"
    text.write_table(file, ["text", "label"], [(row[1], row[2]) for row in elotl.corpus.load("axolotl")])
    trained = harness.ulimi("classify", "train", file, "--out", options.out / "dialects", "--overwrite")
    keys = ("dev_f1_weighted", "dev_f1_macro", "dev_majority_accuracy", "texts", "dev_texts", "wall_seconds")
    harness.report("nahuatl", **{key: trained[key] for key in keys})


PARTS = {part.__name__: part for part in (cross_validation, default, speed, few, transfer, nahuatl)}

parser = harness.parser(__doc__)
parser.add_argument("parts", nargs="+", choices=PARTS)
parser.add_argument("--on", choices=["dev", "test"], default="dev")
parser.add_argument("--languages", nargs="+", choices=PARALLEL, default=list(PARALLEL))
parser.add_argument("--threads", type=int)

if __name__ == "__main__":
    options = parser.parse_args()
    for name in options.parts:
        PARTS[name](options)
