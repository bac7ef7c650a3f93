"""Options and output that commands share."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Protocol

import typer
from typer import Argument, Option

from ulimi.errors import UlimiError

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Out = Annotated[Path, Option(help="The folder to write.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a folder that Ulimi wrote.")]
Replace = Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")]
Encoding = Annotated[str | None, Option(help="The files' encoding, if not UTF-8: cp1252, utf-16-le...")]
Columns = Annotated[list[str] | None, Option("--text", metavar="COL", help="A table's text column.")]
Label = Annotated[str | None, Option(metavar="COL", help="A table's label column.")]
Context = Annotated[bool, Option("--context", help="Let each line see the lines before it.")]
Language = Annotated[str | None, Option("--lang", metavar="LANG", help="The text's language.")]
Source = Annotated[str | None, Option("--from", metavar="LANG", help="The source language or column.")]
Target = Annotated[str | None, Option("--to", metavar="LANG", help="The target language or column.")]
Exclude = Annotated[list[Path] | None, Option(metavar="FILE", help="Keep this file's lines out. Repeatable.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Seeds every random choice.")]
Threads = Annotated[int | None, Option(min=1, max=1024, help="CPU threads. Default: every core.")]
Preset = Annotated[str | None, Option(metavar="NAME", help="A published configuration.")]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting. Repeatable.")]
InputFile = Annotated[Path | None, Argument(metavar="FILE", help="Default: standard input.")]
Dev = Annotated[list[Path] | None, Option(metavar="FILE", help="Repeat for each file. Default: held out.")]
Minutes = Annotated[float | None, Option(help="Wall time for the whole command.")]
Steps = Annotated[int | None, Option(help="Train for this many updates.")]
Epochs = Annotated[int | None, Option(help="Train for this many passes over the text.")]
Base = Annotated[
    str | None, Option(metavar="NAME", help="Fine-tune this pretrained model, by name or folder.")
]
Device = Annotated[str | None, Option(metavar="NAME", help="cpu, cuda... Default: a GPU if there is one.")]


def group(summary: str) -> typer.Typer:
    # Rich's help formatting would triple the start-up time.
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def parse_settings(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UlimiError(f"--set {assignment} has no value. Write --set {assignment}=VALUE.")
        settings[key.strip().replace("-", "_")] = value.strip()
    return settings


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(result, ensure_ascii=False, default=str))


def show(result: Mapping[str, Any], sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(result)
    else:
        print(sentence)


class Summarised(Protocol):
    def as_dict(self) -> dict[str, Any]: ...
    def summary(self) -> str: ...


def report(result: Summarised, as_json: bool) -> None:
    show(result.as_dict(), result.summary(), as_json)
