"""`ulimi embed`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.common import group, parse_settings, print_json

app = group("Train, align and query word vectors.")

Model = Annotated[Path, Argument(metavar="MODEL", help="A folder of vectors, or a .vec text file.")]
Lexicon = Annotated[Path | None, Option(metavar="FILE", help="Words and their translations.")]
Parallel = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Parallel text to learn a lexicon from. Repeat for each file."),
]


@app.command()
def train(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Text in one language.")],
    out: common.Out,
    lang: common.Language = None,
    columns: common.Columns = None,
    exclude: common.Exclude = None,
    subword: Annotated[bool, Option("--subword", help="Learn letter n-grams too, as fastText does.")] = False,
    epochs: common.Epochs = None,
    preset: common.Preset = None,
    settings: common.Set = None,
    seed: common.Seed = 1,
    threads: common.Threads = None,
    encoding: common.Encoding = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Train skip-gram vectors."""
    from ulimi import embed

    manifest = embed.train(
        files,
        out=out,
        lang=lang,
        columns=columns or (),
        exclude=exclude or (),
        subword=subword,
        epochs=epochs,
        preset=preset,
        settings=parse_settings(settings),
        seed=seed,
        threads=threads,
        encoding=encoding,
        overwrite=overwrite,
    )
    result = {"out": out, **manifest.details, "settings": manifest.settings}
    summary = "{out}: {vocabulary:,} vectors of {dimensions} dimensions from {words:,} words"
    common.show(result, summary.format(**result), json)


@app.command()
def align(
    first: Annotated[Path, Argument(metavar="SOURCE", help="The vectors to move: a folder or a .vec file.")],
    second: Annotated[Path, Argument(metavar="TARGET", help="The other language's vectors.")],
    out: common.Out,
    lexicon: Lexicon = None,
    parallel: Parallel = None,
    source: common.Source = None,
    target: common.Target = None,
    settings: common.Set = None,
    seed: common.Seed = 1,
    encoding: common.Encoding = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Map two languages into one space, and measure it on held-out entries."""
    from ulimi import embed
    from ulimi.embed.aligning import describe_precision

    manifest = embed.align(
        first,
        second,
        out=out,
        lexicon=lexicon,
        parallel=parallel or (),
        source=source,
        target=target,
        settings=parse_settings(settings),
        seed=seed,
        encoding=encoding,
        overwrite=overwrite,
    )
    result = {"out": out, **manifest.scores, **manifest.details, "settings": manifest.settings}
    summary = "{out}: aligned on {entries:,} entries and {identical:,} identical words.".format(**result)
    common.show(result, f"{summary}\n{describe_precision(result)}", json)


@app.command()
def near(
    model: Model,
    words: Annotated[list[str], Argument(metavar="WORD", help="With or without its tone marks.")],
    lang: Annotated[str | None, Option("--lang", metavar="LANG", help="The word's language.")] = None,
    to: Annotated[str | None, Option(metavar="LANG", help="The neighbours' language.")] = None,
    count: Annotated[int, Option(min=1, help="How many neighbours.")] = 10,
    encoding: common.Encoding = None,
    json: common.Json = False,
) -> None:
    """Print each word's nearest neighbours, in its own language or the other."""
    from ulimi import embed

    found = embed.near(model, words, lang=lang, to=to, count=count, encoding=encoding)
    for word, neighbours in found.items():
        if json:
            print_json({"word": word, "neighbours": [neighbour._asdict() for neighbour in neighbours]})
            continue
        for neighbour in neighbours:
            print(f"{word}\t{neighbour.word}\t{neighbour.cosine:.3f}")


@app.command()
def export(
    model: Model,
    vec: Annotated[Path, Option(metavar="FILE", help="The text file to write.")],
    lang: Annotated[
        str | None, Option("--lang", metavar="LANG", help="One of two aligned languages.")
    ] = None,
    overwrite: common.Replace = False,
    json: common.Json = False,
) -> None:
    """Write vectors in the text format of word2vec and fastText."""
    from ulimi import embed

    vectors = embed.export(model, vec=vec, lang=lang, overwrite=overwrite)
    common.show({"vec": vec, "vocabulary": len(vectors)}, f"{vec}: {len(vectors):,} vectors", json)
