"""`ulimi run`, `ulimi compare` and `ulimi demo`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.mt import Beam, DecodingDevice


def run(
    recipe: Annotated[str, Argument(metavar="RECIPE", help="A TOML file, or a shipped recipe's name.")],
    out: common.Out,
    scale: Annotated[str | None, Option(metavar="NAME", help="quick, paper... Default: the first.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="STEP.KEY=VALUE", help="Change a step. Repeatable.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the recipe and list its steps.")] = False,
    device: common.Device = None,
    threads: common.Threads = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Run an experiment and write its report. Run it again to resume."""
    from ulimi import experiments

    report = experiments.run(
        recipe,
        out=out,
        scale=scale,
        settings=common.parse_settings(settings),
        dry_run=dry_run,
        device=device,
        threads=threads,
        overwrite=overwrite,
    )
    common.report(report, json)


def compare(
    models: Annotated[list[Path], Argument(metavar="MODEL", help="Each is tested against the first.")],
    on: Annotated[
        list[Path], Option(metavar="FILE", help="The test set: source, then reference; text; or a table.")
    ],
    out: common.Out,
    source: common.Source = None,
    target: common.Target = None,
    beam: Beam = 5,
    columns: common.Columns = None,
    label: common.Label = None,
    context: common.Context = False,
    title: Annotated[str, Option(metavar="TEXT", help="The report's title.")] = "Models compared",
    encoding: common.Encoding = None,
    device: DecodingDevice = None,
    threads: common.Threads = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Score models on one test set and write a report."""
    from ulimi import experiments

    report = experiments.compare(
        models,
        on=on,
        out=out,
        source=source,
        target=target,
        beam=beam,
        columns=columns or (),
        label=label,
        context=context,
        title=title,
        encoding=encoding,
        device=device,
        threads=threads,
        overwrite=overwrite,
    )
    common.report(report, json)


def demo(
    out: common.Out = Path("ulimi-demo"),
    minutes: Annotated[float, Option(help="Wall time for the whole demo.")] = 4,
    threads: common.Threads = None,
    overwrite: common.Overwrite = False,
    json: common.Json = False,
) -> None:
    """Train and score a Nahuatl translator, language model and classifier."""
    from ulimi import experiments

    common.report(experiments.demo(out, minutes=minutes, threads=threads, overwrite=overwrite), json)
