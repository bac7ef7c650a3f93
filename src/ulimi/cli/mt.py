"""`ulimi mt`."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.common import group, parse_settings, print_json

app = group("Train, use and score translators.")

Model = Annotated[Path, Argument(metavar="MODEL", help="A translator's folder.")]
Beam = Annotated[int, Option(help="Hypotheses kept while searching; 1 is greedy.")]
Engine = Annotated[str | None, Option(metavar="NAME", help="ctranslate2 (default on a CPU) or torch.")]
DecodingDevice = Annotated[str | None, Option(metavar="NAME", help="cpu (default), cuda...")]
To = Annotated[str | None, Option(metavar="LANG", help="The language to translate into.")]
From = Annotated[str | None, Option("--from", metavar="LANG", help="The language to translate from.")]
Texts = list[Path] | None
AnyModel = Annotated[Path, Argument(metavar="MODEL", help="A translator's folder, or a pretrained model.")]


@app.command()
def train(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Source then target, or a table of both.")],
    out: common.Out,
    dev: common.Dev = None,
    exclude: common.Exclude = None,
    source: common.Source = None,
    target: common.Target = None,
    mono: Annotated[Texts, Option(metavar="FILE", help="Target-language text to back-translate.")] = None,
    mono_source: Annotated[
        Texts, Option(metavar="FILE", help="Source-language text, for later rounds.")
    ] = None,
    mono_limit: Annotated[int | None, Option(metavar="N", help="Use a sample of N sentences of it.")] = None,
    rounds: Annotated[
        int | None, Option(metavar="N", help="1 is back-translation; more are wake-sleep.")
    ] = None,
    backward: Annotated[str | None, Option(metavar="MODEL", help="Back-translate with this model.")] = None,
    init: Annotated[Path | None, Option(metavar="MODEL", help="Fine-tune this translator.")] = None,
    base: common.Base = None,
    like: Annotated[
        str | None, Option(metavar="LANG", help="The base's language that a new one is like.")
    ] = None,
    minutes: common.Minutes = None,
    steps: common.Steps = None,
    epochs: common.Epochs = None,
    arch: Annotated[str | None, Option(metavar="A", help="transformer (default) or rnn.")] = None,
    preset: common.Preset = None,
    settings: common.Set = None,
    clean: Annotated[bool, Option(help="Repair and filter the pairs as `corpus clean` does.")] = True,
    seed: common.Seed = 1,
    device: common.Device = None,
    threads: common.Threads = None,
    encoding: common.Encoding = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Train a translator. Run the same command again to resume."""
    from ulimi import mt

    manifest = mt.train(
        files,
        out=out,
        dev=dev or (),
        exclude=exclude or (),
        source=source,
        target=target,
        mono=mono or (),
        mono_source=mono_source or (),
        mono_limit=mono_limit,
        rounds=rounds,
        backward=backward,
        init=init,
        base=base,
        like=like,
        minutes=minutes,
        steps=steps,
        epochs=epochs,
        arch=arch,
        preset=preset,
        settings=parse_settings(settings),
        clean=clean,
        seed=seed,
        device=device,
        threads=threads,
        encoding=encoding,
        overwrite=overwrite,
    )
    if os.environ.get("RANK", "0") != "0":  # Under torchrun, one process reports.
        return
    result = {"out": out, **manifest.scores, **manifest.details, "settings": manifest.settings}
    if json:
        print_json(result)
    else:
        summary = (
            "{out}: dev chrF++ {dev_chrf:.1f} after {steps:,} steps, {target_tokens_per_second:,} tokens/s"
        )
        print(summary.format(**result))
        for one in manifest.details["directions"] if manifest.details["directions"][1:] else ():
            print("  {source} to {target}: {dev_chrf:.1f}".format(**one))
        for one in manifest.details.get("rounds", ()):
            chosen = ", the best" if one["round"] == manifest.details["best_round"] else ""
            print(
                "  round {round}: {dev_chrf:.1f} with {synthetic_pairs:,} synthetic pairs".format(**one)
                + chosen
            )


@app.command()
def translate(
    model: AnyModel,
    file: common.InputFile = None,
    to: To = None,
    from_: From = None,
    beam: Beam = 5,
    temperature: Annotated[float | None, Option(help="Sample at this temperature; do not search.")] = None,
    top: Annotated[int, Option(help="Sample from this many likeliest units.")] = 10,
    seed: common.Seed = 1,
    columns: common.Columns = None,
    encoding: common.Encoding = None,
    device: DecodingDevice = None,
    engine: Engine = None,
    threads: common.Threads = None,
    json: common.Json = False,
) -> None:
    """Print one translation for each line."""
    from ulimi import mt

    for line in mt.translate(
        model,
        file,
        search=mt.Search(beam, temperature, top, seed),
        to=to,
        from_=from_,
        columns=columns or (),
        encoding=encoding,
        device=device,
        engine=engine,
        threads=threads,
    ):
        if json:
            print_json({"translation": line})
        else:
            print(line)


@app.command("eval")
def evaluate(
    model: AnyModel,
    source: Annotated[Path, Argument(metavar="SOURCE", help="Text to translate, or a table of both sides.")],
    references: Annotated[list[Path] | None, Argument(metavar="REFERENCE", help="Its translations.")] = None,
    to: To = None,
    from_: From = None,
    beam: Beam = 5,
    columns: common.Columns = None,
    encoding: common.Encoding = None,
    device: DecodingDevice = None,
    engine: Engine = None,
    threads: common.Threads = None,
    json: common.Json = False,
) -> None:
    """Translate a test set and score it, beside the copy baseline and the leakage."""
    from ulimi import mt

    result = mt.evaluate(
        model,
        source,
        references or (),
        search=mt.Search(beam),
        to=to,
        from_=from_,
        columns=columns or (),
        encoding=encoding,
        device=device,
        engine=engine,
        threads=threads,
    )
    if json:
        print_json(result.as_dict())
    else:
        print(result.summary())


@app.command()
def score(
    hypotheses: Annotated[Path, Argument(metavar="HYPOTHESES", help="Any system's translations.")],
    references: Annotated[list[Path], Argument(metavar="REFERENCE", help="Translations to score against.")],
    against: Annotated[Path | None, Option(metavar="FILE", help="A second system's translations.")] = None,
    columns: common.Columns = None,
    encoding: common.Encoding = None,
    json: common.Json = False,
) -> None:
    """Score translations, and test them against a second system's."""
    from ulimi import mt

    result = mt.score(hypotheses, references, against=against, columns=columns or (), encoding=encoding)
    if json:
        print_json(result.as_dict())
    else:
        print(result.summary())


@app.command()
def export(
    model: Model,
    out: common.Out,
    to: To = None,
    from_: From = None,
    format: Annotated[str, Option(metavar="NAME", help="Or transformers, if fine-tuned.")] = "ctranslate2",
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Write a folder that CTranslate2 or transformers runs without Ulimi."""
    from ulimi import mt

    manifest = mt.export(model, out=out, to=to, from_=from_, format=format, overwrite=overwrite)
    if json:
        print_json({"out": out, "files": list(manifest.files)})
    else:
        print(f"{out}: a model for {format}. Its README.md shows how to run it.")
