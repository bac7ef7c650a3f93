"""Translators that are, or come from, a pretrained model."""
