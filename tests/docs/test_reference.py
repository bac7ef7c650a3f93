"""The reference is in step with the commands and their functions, and every link leads somewhere."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest
from typer.main import get_command

from ulimi.cli import app

ROOT = Path(__file__).parents[2]
REFERENCE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
ROWS = {
    name: (usage, function)
    for name, usage, function in re.findall(r"\| `ulimi ([a-z]+(?: [a-z]+)?)(.*?)` \| `(.*?)`", REFERENCE)
}
KEYWORDS = {
    option: re.findall(r"`(\w+)`", keywords)
    for options, keywords in re.findall(r"\| (`--.*`) \| (.*)", REFERENCE.partition("## From Python")[2])
    for option in re.findall(r"--[\w-]+", options)
}
ONLY_FOR_PRINTING = {"--json", "--tokens"}


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join([*path, name]), command


COMMANDS = dict(commands(get_command(app)))


def test_it_lists_every_command_and_no_other():
    assert ROWS.keys() == COMMANDS.keys()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_option_is_a_keyword_of_the_commands_function(name):
    usage, function = ROWS[name]
    keywords = inspect.signature(pkgutil.resolve_name(function)).parameters
    options = {one.opts[0]: one for one in COMMANDS[name].params if one.opts[0].startswith("--")}
    assert set(re.findall(r"--\w+", usage)) == {option for option in options if options[option].required}
    for option in options.keys() - ONLY_FOR_PRINTING:
        assert {option[2:].replace("-", "_"), *KEYWORDS.get(option, ())} & keywords.keys(), option


@pytest.mark.parametrize("page", sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]), ids=lambda p: p.name)
def test_links_lead_to_pages_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
