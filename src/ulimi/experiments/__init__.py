"""Recipes, comparisons, their reports, and the demo."""

from ulimi.experiments.comparing import compare
from ulimi.experiments.demonstration import Demo, demo
from ulimi.experiments.families.base import Kind
from ulimi.experiments.kinds import KINDS
from ulimi.experiments.recipe import recipes
from ulimi.experiments.report import Report
from ulimi.experiments.runner import run

__all__ = ["KINDS", "Demo", "Kind", "Report", "compare", "demo", "recipes", "run"]
