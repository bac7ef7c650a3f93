"""What experiments know about each family of models: its steps in a recipe, and how it is scored."""

from ulimi.experiments.families import classification, language_modelling, translation

FAMILIES = (translation, language_modelling, classification)
