"""Every recipe by name, with the task that trains it."""

from collections.abc import Sequence
from typing import Any

from cuspid.datasets import Dataset
from cuspid.errors import unknown_name
from cuspid.training import conditions, finder, grader, layout
from cuspid.training.papers import bdd, dchp
from cuspid.training.papers.task import ClassifierTask
from cuspid.training.recipe import Recipe
from cuspid.training.task import Task

_TASKS: list[tuple[type[Task[Any]], Sequence[Recipe]]] = [
    (finder.FinderTask, finder.RECIPES),
    (grader.GraderTask, grader.RECIPES),
    (conditions.ConditionsTask, conditions.RECIPES),
    (layout.LayoutTask, layout.RECIPES),
    (ClassifierTask, [*dchp.RECIPES, *bdd.RECIPES]),
]
RECIPES: dict[str, Recipe] = {recipe.name: recipe for _, recipes in _TASKS for recipe in recipes}


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise unknown_name("recipe", name, RECIPES)
    return RECIPES[name]


def create_task(recipe: Recipe, dataset: Dataset) -> Task[Any]:
    task = next(task for task, recipes in _TASKS if type(recipe) in map(type, recipes))
    return task(recipe, dataset)
