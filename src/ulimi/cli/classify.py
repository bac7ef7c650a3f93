"""`ulimi classify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.common import group, parse_settings, print_json
from ulimi.cli.embed import Lexicon, Parallel

app = group("Train, use and score text classifiers.")

Model = Annotated[Path, Argument(metavar="MODEL", help="A classifier's folder.")]
Tables = Annotated[list[Path], Argument(metavar="TABLE", help="Texts and their labels.")]
UseDevice = Annotated[
    str | None, Option(metavar="NAME", help="For a neural classifier: cpu (default), cuda...")
]
Keep = Annotated[list[str] | None, Option(metavar="LABEL", help="Train on these labels only. Repeatable.")]
Unlabelled = Annotated[
    list[Path] | None, Option(metavar="FILE", help="More texts of the kind to be classified. Repeatable.")
]
ToLabelled = Annotated[
    list[Path] | None, Option(metavar="TABLE", help="Labelled texts in the second language. Repeatable.")
]


@app.command()
def train(
    tables: Tables,
    out: common.Out,
    columns: common.Columns = None,
    label: common.Label = None,
    keep: Keep = None,
    dev: common.Dev = None,
    exclude: common.Exclude = None,
    unlabelled: Unlabelled = None,
    lang: common.Language = None,
    to: Annotated[str | None, Option(metavar="LANG", help="A second language to classify.")] = None,
    parallel: Parallel = None,
    lexicon: Lexicon = None,
    translator: Annotated[Path | None, Option(metavar="MODEL", help="Into the second language.")] = None,
    translation: Annotated[
        str | None, Option(metavar="COL", help="Each text in the second language.")
    ] = None,
    to_labelled: ToLabelled = None,
    vectors: Annotated[Path | None, Option(metavar="MODEL", help="Word vectors to start from.")] = None,
    arch: Annotated[str | None, Option(metavar="A", help="linear (default), bilstm or siamese.")] = None,
    base: common.Base = None,
    minutes: common.Minutes = None,
    steps: common.Steps = None,
    epochs: common.Epochs = None,
    preset: common.Preset = None,
    settings: common.Set = None,
    seed: common.Seed = 1,
    device: common.Device = None,
    threads: common.Threads = None,
    encoding: common.Encoding = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Train a classifier. Run the same command again to resume."""
    from ulimi import classify
    from ulimi.classify.card import dev_summary

    manifest = classify.train(
        tables,
        out=out,
        columns=columns or (),
        label=label,
        keep=keep or (),
        dev=dev or (),
        exclude=exclude or (),
        unlabelled=unlabelled or (),
        lang=lang,
        to=to,
        parallel=parallel or (),
        lexicon=lexicon,
        translator=translator,
        translation=translation,
        to_labelled=to_labelled or (),
        vectors=vectors,
        arch=arch,
        base=base,
        minutes=minutes,
        steps=steps,
        epochs=epochs,
        preset=preset,
        settings=parse_settings(settings),
        seed=seed,
        device=device,
        threads=threads,
        encoding=encoding,
        overwrite=overwrite,
    )
    if json:
        print_json({"out": out, **manifest.scores, **manifest.details, "settings": manifest.settings})
    else:
        print(f"{out}: {dev_summary(manifest.scores | manifest.details)}")


@app.command()
def predict(
    model: Model,
    file: common.InputFile = None,
    out: Annotated[
        Path | None, Option(metavar="TABLE", help="Write a table: .csv, .tsv, .xlsx or .jsonl.")
    ] = None,
    columns: common.Columns = None,
    every_label: Annotated[bool, Option("--all", help="Give every label's probability.")] = False,
    explain: Annotated[int, Option(min=0, metavar="N", help="Name the N words that weighed most.")] = 0,
    encoding: common.Encoding = None,
    device: UseDevice = None,
    threads: common.Threads = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace --out if it exists.")] = False,
    json: common.Json = False,
) -> None:
    """Print a label and its probability for each line, or a table with those added."""
    from ulimi import classify

    result = classify.predict(
        model,
        file,
        out=out,
        columns=columns or (),
        every_label=every_label,
        explain=explain,
        encoding=encoding,
        device=device,
        threads=threads,
        overwrite=overwrite,
    )
    if json:
        for one in result.as_dicts():
            print_json(one)
    elif out:
        print(f"{out}: {len(result.predictions):,} rows")
    else:
        for line in result.as_lines():
            print(line)


@app.command("eval")
def evaluate(
    model: Model,
    tables: Tables,
    columns: common.Columns = None,
    label: common.Label = None,
    encoding: common.Encoding = None,
    device: UseDevice = None,
    threads: common.Threads = None,
    json: common.Json = False,
) -> None:
    """Score a classifier, with each label's figures, the confusion matrix and the majority baseline."""
    from ulimi import classify

    result = classify.evaluate(
        model, tables, columns=columns or (), label=label, encoding=encoding, device=device, threads=threads
    )
    if json:
        print_json(result.as_dict())
    else:
        print(result.summary())
