"""The command line: a thin front end to the Python API.

Commands import what they call inside their bodies, so that `--help` stays instant.
"""

import gc
import logging
import sys

from ulimi.cli import classify, corpus, data, embed, experiments, lm, models, mt, segment, server
from ulimi.cli.common import group
from ulimi.errors import UlimiError

app = group("From raw text in a low-resource language to a scored model.")
app.add_typer(corpus.app, name="corpus")
app.add_typer(data.app, name="data")
app.add_typer(segment.app, name="segment")
app.add_typer(lm.app, name="lm")
app.add_typer(mt.app, name="mt")
app.add_typer(embed.app, name="embed")
app.add_typer(classify.app, name="classify")
app.command()(models.info)
app.command()(experiments.demo)
app.command()(experiments.run)
app.command()(experiments.compare)
app.command()(server.serve)

_NO_MEMORY = "There is not enough memory for this. Close other programs, or give less text or a smaller size."


class _Messages(logging.Handler):
    """Looks `sys.stderr` up each time, so that a progress bar can keep messages above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr, flush=True)


def _check_arguments() -> None:
    """Python keeps bytes that it cannot decode as lone surrogates, which no file or model can hold."""
    for argument in sys.argv[1:]:
        if any("\ud800" <= character <= "\udfff" for character in argument):
            raise UlimiError(
                f"The argument '{argument}' is not valid {sys.getfilesystemencoding().upper()}. "
                "Set the terminal to that encoding and type it again, or rename the file."
            )


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
    # Importing Numba or PyTorch makes a great many lasting objects, which the collector would keep going
    # over.
    gc.set_threshold(50_000)
    logger = logging.getLogger("ulimi")
    logger.addHandler(_Messages())
    logger.setLevel(logging.INFO)
    try:
        _check_arguments()
        app(prog_name="ulimi")
    except (UlimiError, OSError) as error:
        print(f"ulimi: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print(f"ulimi: {_NO_MEMORY}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # Nor need it go over them on the way out.
