"""Seeded changes to a recipe: it is planned or refused with its name, before any work."""

import random

import pytest

from ulimi import experiments
from ulimi.errors import UlimiError

RECIPE = """\
title = "Orders"
[steps.parts]
kind = "split"
files = ["text.zul"]
subsets = [5]
[steps.model]
kind = "lm.train"
files = ["{parts}/train.zul"]
units = "char"
settings = { prune = [0, 0] }
grid = { order = [2, 3] }
[steps.score]
kind = "evaluate"
model = "{model}"
on = ["{parts}/dev.zul"]
[steps.winner]
kind = "best"
of = "{model}"
by = "{score}"
[scales.quick.model]
seed = 2
""".splitlines()
KEYS = "kind files grid settings model on units order seed of by steps rules preset dev title"
VALUES = r"""
0 -1 1.5 nan true 1979-05-27 "" "{model}" "{order}" "{parts}/" "text.zul" "\u0000" "~none"
"clean" "data" "segment.train" "lm.mix" [] [[]] [1,"a"] ["text.zul"] [{}] {} {a=[]} {a={b=1}}
{order=[[1]]} {files=[1]} {kind=["a"]} {settings=[1]} {units=["{model}"]} {arch=1}
"""


def changed(draw):
    lines = list(RECIPE)
    for _ in range(draw.randint(1, 2)):
        at = draw.randrange(len(lines))
        key, value = lines[at].partition(" = ")[0], draw.choice(VALUES.split())
        lines[at : at + 1] = draw.choice(
            [
                [],
                [f"{key} = {value}"],
                [lines[at], f"{draw.choice(KEYS.split())} = {value}"],
                [lines[at][: draw.randrange(len(lines[at]) + 1)]],
            ]
        )
    return "\n".join(lines)


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "text.zul").write_text("Sawubona\n")
    return tmp_path / "recipe.toml"


def test_any_recipe_is_planned_or_refused_by_name(recipe):
    draw, planned = random.Random(0), 0
    for _ in range(600):
        recipe.write_text(changed(draw))
        try:
            steps = experiments.run(recipe, out=recipe.with_name("out"), dry_run=True).steps
        except UlimiError as error:
            assert recipe.name in str(error)
        else:
            planned += {step["state"] for step in steps} == {"to do"}
    assert 0 < planned < 600 and not recipe.with_name("out").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("grid = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("grid = {" + ", ".join(f"key{n} = [1, 2, 3, 4]" for n in range(20)) + "}", "more than 1,000"),
    ],
    ids=["nesting", "grid"],
)
def test_a_recipe_that_would_exhaust_the_machine_is_refused(recipe, line, message):
    recipe.write_text("\n".join([*RECIPE[:5], line]))
    with pytest.raises(UlimiError, match=message):
        experiments.run(recipe, out=recipe.with_name("out"), dry_run=True)
