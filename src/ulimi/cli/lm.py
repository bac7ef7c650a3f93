"""`ulimi lm`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.common import group, parse_settings

if TYPE_CHECKING:
    from ulimi.store import Manifest

app = group("Train, score and use language models.")

Model = Annotated[Path, Argument(metavar="MODEL", help="A language model's folder.")]
Adapt = Annotated[bool, Option("--adapt", help="Learn from the text while reading it. Implies --context.")]

_ARCH = "ngram (default), neural (the best for the budget), lstm, awd-lstm, qrnn or transformer."
_UNITS = "word, char, bpe, unigram, morfessor, or a segmenter's or model's folder. Default: chosen."
_RULES = "How to respell each donor, in turn: a file, tur-uig, none or learn (default)."


@app.command()
def train(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Text, a sentence to a line.")],
    out: common.Out,
    dev: common.Dev = None,
    exclude: common.Exclude = None,
    arch: Annotated[str | None, Option(metavar="A", help=_ARCH)] = None,
    units: Annotated[str | None, Option(metavar="M", help=_UNITS)] = None,
    order: Annotated[int | None, Option(metavar="N", help="Of an n-gram model. Default: chosen.")] = None,
    vocab: Annotated[
        Path | None, Option(metavar="FILE", help="A fixed vocabulary: the words in a file.")
    ] = None,
    donor: Annotated[list[Path] | None, Option(metavar="FILE", help="Text in a related language.")] = None,
    rules: Annotated[list[str] | None, Option(metavar="FILE", help=_RULES)] = None,
    init: Annotated[Path | None, Option(metavar="MODEL", help="A neural model to go on from.")] = None,
    minutes: common.Minutes = None,
    steps: common.Steps = None,
    epochs: common.Epochs = None,
    preset: common.Preset = None,
    settings: common.Set = None,
    columns: common.Columns = None,
    lang: common.Language = None,
    seed: common.Seed = 1,
    device: common.Device = None,
    threads: common.Threads = None,
    encoding: common.Encoding = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Train a language model. Run it again to resume."""
    from ulimi import lm

    manifest = lm.train(
        files,
        out=out,
        dev=dev or (),
        exclude=exclude or (),
        donors=donor or (),
        rules=rules or (),
        arch=arch,
        units=units,
        order=order,
        vocab=vocab,
        init=init,
        minutes=minutes,
        steps=steps,
        epochs=epochs,
        preset=preset,
        settings=parse_settings(settings),
        columns=columns or (),
        lang=lang,
        seed=seed,
        device=device,
        threads=threads,
        encoding=encoding,
        overwrite=overwrite,
    )
    _show_model(out, manifest, json)


@app.command("eval")
def evaluate(
    model: Model,
    files: Annotated[list[Path], Argument(metavar="FILE", help="The test text.")],
    context: common.Context = False,
    adapt: Adapt = False,
    columns: common.Columns = None,
    encoding: common.Encoding = None,
    device: common.Device = None,
    threads: common.Threads = None,
    json: common.Json = False,
) -> None:
    """Bits per character, perplexity, unknown words and coverage."""
    from ulimi import lm

    result = lm.evaluate(
        model,
        files,
        context=context,
        adapt=adapt,
        columns=columns or (),
        encoding=encoding,
        device=device,
        threads=threads,
    )
    common.report(result, json)


@app.command()
def score(
    model: Model,
    file: common.InputFile = None,
    tokens: Annotated[bool, Option("--tokens", help="Follow it with each token and its own.")] = False,
    context: common.Context = False,
    adapt: Adapt = False,
    columns: common.Columns = None,
    encoding: common.Encoding = None,
    device: common.Device = None,
    threads: common.Threads = None,
    json: common.Json = False,
) -> None:
    """Print each line's log10 probability."""
    from ulimi import lm

    scores = lm.score(
        model,
        file,
        context=context,
        adapt=adapt,
        columns=columns or (),
        encoding=encoding,
        device=device,
        threads=threads,
    )
    if not json and not tokens:
        sys.stdout.write(scores.log10_lines())
        return
    for line in scores:
        each = "" if json else " ".join(f"{one['token']} {one['log10']:.4f}" for one in line["tokens"])
        common.show(line, f"{line['log10']:.6f}\t{each}", json)


@app.command()
def suggest(
    model: Model,
    typed: Annotated[str, Argument(metavar="TEXT", help="End it with a space for the next word.")] = "",
    count: Annotated[int, Option(min=1, max=100, help="How many words.")] = 5,
    device: common.Device = None,
    json: common.Json = False,
) -> None:
    """Complete the last word, or offer the next."""
    from ulimi import lm

    found = lm.suggest(model, typed, count=count, device=device)
    table = "\n".join(f"{one.word}\t{one.probability:.4f}" for one in found)
    common.show({"suggestions": list(map(asdict, found))}, table, json)


@app.command()
def generate(
    model: Model,
    prompt: Annotated[str, Argument(metavar="TEXT", help="How each line begins.")] = "",
    count: Annotated[int, Option(help="How many lines.")] = 5,
    words: Annotated[int, Option(help="The most words to add to each.")] = 100,
    temperature: Annotated[float, Option(help="Below 1 is safer, above 1 wilder.")] = 1.0,
    top: Annotated[int | None, Option(min=1, help="Draw from only this many likeliest units.")] = None,
    seed: common.Seed = 1,
    device: common.Device = None,
    json: common.Json = False,
) -> None:
    """Sample lines from the model."""
    from ulimi import lm

    for line in lm.generate(
        model, prompt, count=count, words=words, temperature=temperature, top=top, seed=seed, device=device
    ):
        common.show({"text": line}, line, json)


@app.command()
def mix(
    models: Annotated[list[Path], Argument(metavar="MODEL", help="Models with the same units.")],
    out: common.Out,
    dev: Annotated[list[Path] | None, Option(metavar="FILE", help="Text to fit the weights on.")] = None,
    weight: Annotated[list[float] | None, Option(help="Or each model's weight, in turn.")] = None,
    context: common.Context = False,
    columns: common.Columns = None,
    encoding: common.Encoding = None,
    device: common.Device = None,
    threads: common.Threads = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Mix n-gram or neural models linearly."""
    from ulimi import lm

    manifest = lm.mix(
        list(models),
        out=out,
        dev=dev or (),
        weights=weight or (),
        context=context,
        columns=columns or (),
        encoding=encoding,
        device=device,
        threads=threads,
        overwrite=overwrite,
    )
    _show_model(out, manifest, json)


@app.command("import")
def import_arpa(
    file: Annotated[Path, Argument(metavar="FILE", help="An ARPA file, plain or gzip.")],
    out: common.Out,
    lang: common.Language = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Make a model from an ARPA file."""
    from ulimi import lm

    _show_model(out, lm.import_arpa(file, out=out, lang=lang, overwrite=overwrite), json)


@app.command()
def export(
    model: Model,
    arpa: Annotated[Path, Option(metavar="FILE", help="The file to write; gzip if it ends in .gz.")],
    overwrite: common.Replace = False,
    json: common.Json = False,
) -> None:
    """Write an n-gram model, or a mixture of them, as ARPA."""
    from ulimi import lm

    common.show({"out": arpa, "notes": lm.export(model, arpa, overwrite=overwrite)}, f"Wrote {arpa}.", json)


def _show_model(out: Path, manifest: "Manifest", json: bool) -> None:
    settings, scores, details = manifest.settings, manifest.scores, manifest.details
    order = f" of order {settings['order']}" if "order" in settings else ""
    lines = [
        f"{out}: {settings.get('body', settings['arch'])}{order} over {settings['vocabulary']:,} "
        f"{settings['units']} units"
    ]
    if "dev_bpc" in scores:
        lines[0] += f", {scores['dev_bpc']:.3f} bits per character on held-out text"
    if "donor_gain" in scores:
        lines.append(
            f"Without donors {scores['dev_bpc_alone']:.3f}, so they save {scores['donor_gain']:.1f}%."
        )
    for donor in details.get("donors", ()):
        weight = "" if donor["weight"] is None else f" Its weight is {donor['weight']:.2f}."
        lines.append(
            f"{donor['file']} holds {donor['coverage_before']:.1f}% of the text's words, and "
            f"{donor['coverage_after']:.1f}% once respelt by {out / donor['rules']}.{weight}"
        )
    lines += [
        f"  {weight:.3f}  {name}"
        for name, weight in zip(details.get("models", ()), settings.get("weights", ()), strict=True)
    ]
    common.show({"out": out, **settings, **details, **scores}, "\n".join(lines), json)
