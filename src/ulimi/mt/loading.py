"""Opening a translator."""

from collections.abc import Sequence
from pathlib import Path

from ulimi import pretrained, store
from ulimi.errors import UlimiError, unknown_name
from ulimi.mt.codec import Codec
from ulimi.mt.directions import directions_of, targets_of
from ulimi.mt.engine import Engine
from ulimi.mt.route import Decoding, OwnRoute
from ulimi.mt.translator import KIND, Translator
from ulimi.text import StrPath

WEIGHTS_FILE = "weights.safetensors"
CTRANSLATE2_FOLDER = "ctranslate2"
ROUNDS_FOLDER = "rounds"
ENGINES = ("ctranslate2", "torch")


def load(
    model: StrPath, *, device: str | None = None, engine: str | None = None, threads: int | None = None
) -> Translator:
    """Open a translator, or a pretrained one by its name or folder.

    A Transformer decodes with CTranslate2 on the CPU, unless another `device` is named.
    """
    if engine not in (None, *ENGINES):
        raise unknown_name("engine", str(engine), ENGINES)
    if engine == "ctranslate2" and device not in (None, "cpu"):
        raise UlimiError(f"The ctranslate2 engine runs on the CPU only. For {device}, use --engine torch.")
    in_torch = device or "cpu" if engine == "torch" or device not in (None, "cpu") else None
    manifest = None if pretrained.is_base(model) else read_translator(model)
    if manifest is None or "base" in manifest.details:
        return _load_pretrained(model, manifest, in_torch, threads)
    recurrent = manifest.settings["model"]["arch"] == "rnn"
    if engine == "ctranslate2" and recurrent:
        raise UlimiError("CTranslate2 cannot run an RNN. Leave out --engine.")
    folder = Path(model)
    codec, directions = Codec.load(folder), directions_of(manifest)
    targets = targets_of(directions)
    engines: Sequence[Engine]
    if in_torch or recurrent:
        from ulimi.mt.torch_engine import TorchEngine, load_network

        network = load_network(folder / WEIGHTS_FILE, manifest.settings["model"], codec, device or "cpu")
        engines = [TorchEngine(network, codec, target, threads) for target in range(len(targets))]
    else:
        from ulimi.mt.ct2_engine import CTranslate2Engine

        engines = [
            CTranslate2Engine(one, codec.pieces, threads) for one in ctranslate2_folders(folder, len(targets))
        ]
    return Translator(
        {
            one: OwnRoute(codec, engines[targets.index(one.target)], Decoding(**kept["decoding"]), one.target)
            for one, kept in zip(directions, manifest.details["directions"], strict=True)
        }
    )


def is_pretrained(model: StrPath) -> bool:
    """Whether it is a base model or was fine-tuned from one."""
    return pretrained.is_base(model) or "base" in store.read_manifest(model, KIND, verify=()).details


def identity(model: StrPath) -> str:
    return pretrained.identity(model) if pretrained.is_base(model) else read_translator(model).identity


def _load_pretrained(
    model: StrPath, tuned: store.Manifest | None, device: str | None, threads: int | None
) -> Translator:
    pretrained.require_extra(model)
    from ulimi.mt.tuned.loading import load_base, load_tuned

    if tuned is None:
        return load_base(pretrained.name(model), device, threads)
    folder, directions = Path(model), tuned.details["directions"]
    return load_tuned(folder, folder / CTRANSLATE2_FOLDER, directions, device, threads)


def read_translator(model: StrPath) -> store.Manifest:
    """Its rounds are models of their own, and are checked when they are opened."""
    names = store.read_manifest(model, KIND, verify=()).files.keys() - {store.CARD_FILE}
    return store.read_manifest(
        model, verify=[one for one in names if not one.startswith(f"{ROUNDS_FOLDER}/")]
    )


def ctranslate2_folders(folder: Path, targets: int) -> list[Path]:
    """CTranslate2 has one decoder to a model, so each target language gets a model."""
    inside = [""] if targets == 1 else map(str, range(1, targets + 1))
    return [folder / CTRANSLATE2_FOLDER / name for name in inside]
