"""`ulimi segment`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.common import group, parse_settings, print_json

app = group("Cut text into words, characters, subwords or morphs, and join it again.")

Model = Annotated[Path, Argument(metavar="MODEL", help="A segmenter, or any model that holds one.")]


@app.command()
def train(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Text to learn from.")],
    out: common.Out,
    method: Annotated[
        str | None, Option(metavar="M", help="word, char, bpe (default), unigram or morfessor.")
    ] = None,
    size: Annotated[int | None, Option(min=1, help="Pieces in all. Default: follows from the text.")] = None,
    preset: common.Preset = None,
    settings: common.Set = None,
    gold: Annotated[Path | None, Option(metavar="TABLE", help="Divided words to tune Morfessor on.")] = None,
    exclude: common.Exclude = None,
    columns: common.Columns = None,
    lang: common.Language = None,
    encoding: common.Encoding = None,
    seed: common.Seed = 1,
    threads: common.Threads = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Learn a segmenter."""
    from ulimi import segment, store

    segment.train(
        files,
        out=out,
        method=method,
        size=size,
        preset=preset,
        settings=parse_settings(settings),
        gold=gold,
        exclude=exclude or (),
        columns=columns or (),
        lang=lang,
        encoding=encoding,
        seed=seed,
        threads=threads,
        overwrite=overwrite,
    )
    manifest = store.read_manifest(out)
    result = {"out": out, **manifest.settings, **manifest.details, **manifest.scores}
    summary = "{out}: {size:,} {method} pieces from {words:,} words, {pieces_per_word} to a word"
    common.show(result, summary.format(**result), json)


@app.command()
def apply(
    model: Model,
    file: common.InputFile = None,
    dropout: Annotated[float, Option(help="The chance of skipping each BPE merge.")] = 0.0,
    seed: common.Seed = 1,
    columns: common.Columns = None,
    encoding: common.Encoding = None,
    json: common.Json = False,
) -> None:
    """Print each line as pieces with spaces between them."""
    from ulimi import segment

    for pieces in segment.apply(
        model, file, dropout=dropout, seed=seed, columns=columns or (), encoding=encoding
    ):
        common.show({"pieces": pieces}, " ".join(pieces), json)


@app.command()
def join(
    model: Model, file: common.InputFile = None, encoding: common.Encoding = None, json: common.Json = False
) -> None:
    """Turn the output of `apply` back into text."""
    from ulimi import segment

    for line in segment.join(model, file, encoding=encoding):
        common.show({"text": line}, line, json)


@app.command("eval")
def evaluate(
    model: Model,
    gold: Annotated[Path, Argument(metavar="GOLD", help="A table with the columns word and surface.")],
    encoding: common.Encoding = None,
    json: common.Json = False,
) -> None:
    """Score the cuts against words divided into morphs."""
    from ulimi import segment

    scores = segment.evaluate(model, gold, encoding=encoding)
    if json:
        print_json(asdict(scores))
        return
    low, high = scores.boundary_f1_interval
    print(f"Boundary F1  {scores.boundary_f1:.1f} (95%: {low:.1f} to {high:.1f}) on {scores.words:,} words")
    print(f"Precision    {scores.boundary_precision:.1f}\nRecall       {scores.boundary_recall:.1f}")
    print(f"Cutting after every letter has F1 {scores.every_letter_f1:.1f}.")


@app.command("import")
def import_morfessor(
    file: Annotated[Path, Argument(metavar="FILE", help="Lines such as: 3 aba + ntu")],
    out: common.Out,
    lang: common.Language = None,
    encoding: common.Encoding = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Make a segmenter from Morfessor's text model."""
    from ulimi import segment

    size = len(segment.import_morfessor(file, out=out, lang=lang, encoding=encoding, overwrite=overwrite))
    common.show({"out": out, "size": size}, f"{out}: {size:,} morfessor pieces", json)


@app.command()
def export(
    model: Model,
    morfessor: Annotated[Path, Option(metavar="FILE", help="The text model to write.")],
    overwrite: common.Replace = False,
    json: common.Json = False,
) -> None:
    """Write a Morfessor segmenter as Morfessor's text model."""
    from ulimi import segment

    segment.export_morfessor(model, morfessor, overwrite=overwrite)
    common.show({"out": morfessor}, f"Wrote {morfessor}.", json)
