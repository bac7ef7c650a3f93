"""`ulimi segment`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.common import group, parse_settings, print_json

app = group("Cut text into words, characters or subwords, and join it again.")

Model = Annotated[Path, Argument(metavar="MODEL", help="A segmenter, or any model that holds one.")]


@app.command()
def train(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Text to learn from.")],
    out: common.Out,
    method: Annotated[str | None, Option(metavar="M", help="word, char, bpe (default) or unigram.")] = None,
    size: Annotated[int | None, Option(min=1, help="Pieces in all. Default: follows from the text.")] = None,
    preset: common.Preset = None,
    settings: common.Set = None,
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
    if json:
        print_json(result)
    else:
        print(
            "{out}: {size:,} {method} pieces from {words:,} words, {pieces_per_word} to a word".format(
                **result
            )
        )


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
        if json:
            print_json({"pieces": pieces})
        else:
            print(" ".join(pieces))


@app.command()
def join(
    model: Model, file: common.InputFile = None, encoding: common.Encoding = None, json: common.Json = False
) -> None:
    """Turn the output of `apply` back into text."""
    from ulimi import segment

    for line in segment.join(model, file, encoding=encoding):
        if json:
            print_json({"text": line})
        else:
            print(line)
