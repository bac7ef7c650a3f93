"""From raw text in a low-resource language to a scored model."""
