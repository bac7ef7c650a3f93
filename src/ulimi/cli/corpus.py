"""`ulimi corpus`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.common import group, parse_settings

app = group("Inspect, clean and split text.")

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="Plain files or tables. Parallel files: source, then target."),
]
Size = Annotated[float, Option(metavar="SIZE", help="A share below 1, or a number of lines.")]


@app.command()
def inspect(
    files: Files,
    against: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Count the overlap with this file. Repeatable.")
    ] = None,
    lang: common.Language = None,
    source: common.Source = None,
    target: common.Target = None,
    columns: common.Columns = None,
    label: common.Label = None,
    encoding: common.Encoding = None,
    as_json: common.Json = False,
) -> None:
    """Say what is in a corpus and what is wrong with it."""
    from ulimi import corpus

    result = corpus.inspect(
        files,
        against=against or (),
        lang=lang,
        source=source,
        target=target,
        columns=columns or (),
        label=label,
        encoding=encoding,
    )
    common.report(result, as_json)


@app.command()
def clean(
    files: Files,
    out: common.Out,
    exclude: common.Exclude = None,
    preset: common.Preset = None,
    settings: common.Set = None,
    lang: common.Language = None,
    source: common.Source = None,
    target: common.Target = None,
    columns: common.Columns = None,
    label: common.Label = None,
    encoding: common.Encoding = None,
    overwrite: common.Overwrite = False,
    as_json: common.Json = False,
) -> None:
    """Repair and filter text. What is dropped goes to rejected.tsv."""
    from ulimi import corpus

    result = corpus.clean(
        files,
        out=out,
        exclude=exclude or (),
        preset=preset,
        settings=parse_settings(settings),
        lang=lang,
        source=source,
        target=target,
        columns=columns or (),
        label=label,
        encoding=encoding,
        overwrite=overwrite,
    )
    common.report(result, as_json)


@app.command()
def split(
    files: Files,
    out: common.Out,
    dev: Size = 0.1,
    test: Size = 0.1,
    shuffle: Annotated[bool, Option("--shuffle", help="Choose at random, not in blocks.")] = False,
    seed: common.Seed = 0,
    document: Annotated[
        str | None,
        Option(metavar="COL|FILE", help="Keep documents whole: a column, or a file of their names."),
    ] = None,
    subsets: Annotated[
        list[int] | None,
        Option("--subset", metavar="N", help="Also write N training lines. Repeatable; nested."),
    ] = None,
    lang: common.Language = None,
    source: common.Source = None,
    target: common.Target = None,
    columns: common.Columns = None,
    label: common.Label = None,
    encoding: common.Encoding = None,
    overwrite: common.Overwrite = False,
    as_json: common.Json = False,
) -> None:
    """Divide text into train, dev and test, with no line in two of them."""
    from ulimi import corpus

    result = corpus.split(
        files,
        out=out,
        dev=dev,
        test=test,
        shuffle=shuffle,
        seed=seed,
        document=document,
        subsets=subsets or (),
        lang=lang,
        source=source,
        target=target,
        columns=columns or (),
        label=label,
        encoding=encoding,
        overwrite=overwrite,
    )
    common.report(result, as_json)
