"""Text in a related language, respelt to look like the target's."""
