"""What each architecture means, and the configurations of Hayward (2020)."""

from ulimi.settings import Overrides

_MERITY: Overrides = {
    "wiring": "stacked",
    "variational": True,
    "variable_bptt": True,
    "activation_penalty": 2,
    "change_penalty": 1,
    "output_dropout": 0.4,
    "hidden_dropout": 0.2,
    "embedding_dropout": 0.1,
}
_AWD: Overrides = {**_MERITY, "body": "lstm", "layers": 3, "input_dropout": 0.65, "weight_dropout": 0.5}

# Sizes and the optimiser are left to the budget, and so is the strength of the dropout.
ARCHITECTURES: dict[str, Overrides] = {
    "lstm": {"body": "lstm", "wiring": "projected", "layers": 1},
    "awd-lstm": _AWD,
    "qrnn": {"body": "qrnn", "wiring": "residual"},
    "transformer": {"body": "transformer", "positions": "rotary", "bptt": 256},
}

_STUDY: Overrides = {
    "units": "bpe",
    "vocabulary": 5000,
    "spelling_weight": 0,
    "scale_inputs": False,
    "phrases": 0,
    "dropout": 0,
    "feed_forward": 0,
    "optimiser": "sgd",
    "learning_rate": 30,
    "embedding_rate": 1,
    "schedule": "constant",
    "warmup": 1,
    "clip": 0.25,
    "weight_decay": 1.2e-6,
    "bptt": 70,
    "run": 0,
    "lanes": 40,
    "average_trigger": 8,
    "check_epochs": 1,
    "patience": 30,
}
DROPOUTS = ("output_dropout", "hidden_dropout", "input_dropout", "embedding_dropout", "weight_dropout")

PRESETS: dict[str, Overrides] = {
    "hayward-2020-lstm": {
        **_STUDY,
        **dict.fromkeys(DROPOUTS, 0),
        "arch": "lstm",
        "width": 400,
        "hidden": 1550,
        "learning_rate": 10,
        "clip": 0,
        "weight_decay": 0,
        "average_trigger": None,
        "average": 0,
        "variational": False,
    },
    "hayward-2020-awd-lstm": {
        **_STUDY,
        **{name: value for name, value in _AWD.items() if name != "body"},
        "arch": "awd-lstm",
        "width": 800,
        "hidden": 1150,
        "lanes": 80,
    },
    "hayward-2020-qrnn": {
        **_STUDY,
        **_MERITY,
        "arch": "qrnn",
        "width": 800,
        "hidden": 1550,
        "layers": 4,
        "input_dropout": 0.4,
        "weight_dropout": 0.1,
    },
}
