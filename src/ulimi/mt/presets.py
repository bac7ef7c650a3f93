"""The published configurations."""

from ulimi.settings import Overrides

# Neither study has Ulimi's shared embeddings, joined pairs or decoding rules.
_PLAIN = {
    "spelling_weight": 0,
    "lexicon_weight": 0,
    "joined": 0,
    "optimiser": "adamw",
    "weight_decay": 0,
    "batch_tokens": 4096,
    "least_share": 0,
    "length_penalty": 1,
    "repetition_penalty": 1,
}
_VASWANI = _PLAIN | {
    "encoder_layers": 6,
    "decoder_layers": 6,
    "width": 512,
    "heads": 8,
    "encoder_hidden": 2048,
    "decoder_hidden": 2048,
    "norm": "post",
    "dropout": 0.1,
    "learning_rate": 7e-4,
    "clip": 0,
    "schedule": "inverse_sqrt",
    "warmup": 4000,
}
_BY_BEAM = {"glosses": False, "tagged": False, "synthesis": "beam"}
_CONCATENATED = _BY_BEAM | {"synthetic_share": "natural", "starts": "fresh"}
_SYNTHETIC_ALONE = _BY_BEAM | {"synthetic_share": 1, "starts": "own", "best_backward": False}
_OLAWALE_STEPS = {"forward_steps": 5000, "backward_steps": 10_000, "round_steps": 2000}

PRESETS: dict[str, Overrides] = {
    "beegun-2021": _VASWANI
    | _CONCATENATED
    | {"vocabulary": 10_000, "decoders": "separate", "temperature": 1, "min_words": 5}
    | {"epochs": 15, "checks": 15, "patience": 5},
    "beegun-schedule": _CONCATENATED,
    # A round is shorter than the usual warm-up.
    "olawale": _VASWANI | _SYNTHETIC_ALONE | _OLAWALE_STEPS | {"warmup": 1000},
    "olawale-schedule": _SYNTHETIC_ALONE | _OLAWALE_STEPS,
    # OpenNMT's default model, at the nearest width that the kernels take.
    "olawale-rnn": _PLAIN
    | {"arch": "rnn", "width": 512, "heads": 1, "encoder_layers": 2, "decoder_layers": 2}
    | {"dropout": 0.3, "label_smoothing": 0, "learning_rate": 1e-3, "clip": 5, "schedule": "constant"},
}
