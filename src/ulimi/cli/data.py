"""`ulimi data`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ulimi.cli import common
from ulimi.cli.common import group, print_json

app = group("Public corpora.")


@app.command("list")
def list_corpora(as_json: common.Json = False) -> None:
    """The corpora that `get` can fetch, with their licences."""
    from ulimi.corpus import data

    if as_json:
        print_json({"corpora": [dataset.as_dict() for dataset in data.catalogue()]})
    else:
        print("\n\n".join(dataset.notice().replace("\n", "\n  ") for dataset in data.catalogue()))


@app.command()
def get(
    name: Annotated[str, Argument(metavar="NAME", help="A name from `ulimi data list`.")],
    out: Annotated[Path | None, Option(help="The folder to write. Default: the cache.")] = None,
    overwrite: common.Overwrite = False,
    as_json: common.Json = False,
) -> None:
    """Fetch a corpus and print its folder."""
    from ulimi.corpus import data

    folder = data.get(name, out=out, overwrite=overwrite)
    if as_json:
        dataset = next(dataset for dataset in data.catalogue() if dataset.name == name)
        print_json(dataset.as_dict() | {"path": folder})
    else:
        print(folder)
