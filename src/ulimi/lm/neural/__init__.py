"""Neural language models. Apart from `settings` and `presets`, importing any of these imports PyTorch."""
