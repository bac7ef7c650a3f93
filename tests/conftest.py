"""What the tests of the whole product share."""

import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from ulimi.cli import app

sys.path.append(str(Path(__file__).parent / "support"))


@pytest.fixture(scope="session")
def run_command():
    """Runs `ulimi` in this process and returns what it printed. A refusal is raised."""

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture(scope="session")
def stored_models():
    """A folder with a tiny model of each kind. Copy one before changing it."""
    return Path(__file__).parent / "formats/1"
