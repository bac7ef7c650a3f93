"""A base model made ready to train: its rows cut down to the text's, with LoRA or without."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ulimi.nn import ops
from ulimi.nn.checkpoint import writing_tensors
from ulimi.nn.embedding import Table
from ulimi.pretrained import CONFIG_FILE
from ulimi.pretrained.adapting import Adapted
from ulimi.pretrained.hub import ORIGIN, Base, quiet
from ulimi.pretrained.settings import TuningSettings

_TOKEN_IDS = ("pad_token_id", "bos_token_id", "eos_token_id", "decoder_start_token_id", "forced_eos_token_id")


class Rows(nn.Module):
    """The rows of a matrix that the text uses, which alone are trained.

    They are held at a spread of 1, so that one rate suits T5's, which spread by 20, and others' of 0.05.
    """

    used: Tensor
    places: Tensor

    def __init__(self, matrix: Tensor, used: Sequence[int], pad: int) -> None:
        super().__init__()
        self.register_buffer("used", torch.tensor(used), persistent=False)
        self.register_buffer("places", torch.full((len(matrix) + 1,), -1), persistent=False)
        self.places[self.used] = torch.arange(len(used))  # The spare place at the end keeps -1 as it is.
        rows = matrix.detach()[self.used]
        self.spread, self.table = float(rows.std()), Table(1, 1)
        self.table.vectors = nn.Parameter(rows / self.spread)
        # Marian starts decoding from padding, and CTranslate2 takes that row to be zero still.
        self.table.vectors.register_hook(lambda gradient: gradient.index_fill(0, self.places[pad], 0))

    def forward(self) -> Tensor:
        return self.table() * self.spread


class _Lookup(nn.Module):
    """Stands in for an embedding layer."""

    def __init__(self, rows: Rows, layer: nn.Embedding) -> None:
        super().__init__()
        self.rows, self.scale = rows, getattr(layer, "embed_scale", 1.0) * rows.spread

    def forward(self, ids: Tensor) -> Tensor:
        # Cutting a very long word for a dev check can make a piece that has no row.
        return functional.embedding(self.rows.places[ids].clamp_min(0), self.rows.table()) * self.scale


class _Dropout(nn.Dropout):
    def forward(self, values: Tensor) -> Tensor:
        return ops.dropout(values, self.p * self.training)


class Tuned:
    """`model` reads the adapted vocabulary's ids, but only those in `used`, until `save`."""

    def __init__(
        self, base: Base, model: Any, adapted: Adapted, used: Iterable[int], settings: TuningSettings
    ) -> None:
        _renumber(model, adapted)
        setattr(model.config, ORIGIN, base.origin)
        self.model, self.lora = model, _with_lora(model, settings.rank) if settings.method == "lora" else None
        self.matrix, head = model.get_input_embeddings().weight, model.get_output_embeddings()
        ordered, pad = sorted(set(used)), adapted.vocabulary.role("pad")
        self.inputs = Rows(self.matrix, ordered, pad)
        self.outputs = (
            self.inputs if head is None or head.weight is self.matrix else Rows(head.weight, ordered, pad)
        )
        self.replaced = {name: module for name, module in _holders(model, self.matrix) if module is not head}
        for name, layer in self.replaced.items():
            model.set_submodule(name, _Lookup(self.inputs, layer))
        for module in (
            head,
            *(one for name, one in model.named_modules() if name.endswith("embed_positions")),
        ):
            if module is not None:  # The head is read through `outputs`, and sinusoids are not learned.
                module.requires_grad_(False)
        for name, module in list(model.named_modules()):
            if type(module) is nn.Dropout:
                model.set_submodule(name, _Dropout(module.p))

    @torch.no_grad()
    def save(self, folder: Path) -> None:
        """As a plain model again, whose unused rows are still the base's."""
        model = self.model.cpu()
        for name, layer in self.replaced.items():
            model.set_submodule(name, layer.cpu())
        model.get_input_embeddings().weight[self.inputs.used.cpu()] = self.inputs().cpu()
        if (head := model.get_output_embeddings()) is not None:
            head.weight[self.outputs.used.cpu()] = self.outputs().cpu()
        with quiet(), writing_tensors():
            (self.lora.merge_and_unload() if self.lora else model).save_pretrained(folder)
        for path in folder.glob("*.safetensors"):  # They are left to their owner alone.
            shutil.copymode(folder / CONFIG_FILE, path)


def _holders(model: nn.Module, weight: Tensor) -> list[tuple[str, Any]]:
    modules = model.named_modules(remove_duplicate=False)
    return [(name, module) for name, module in modules if getattr(module, "weight", None) is weight]


@torch.no_grad()
def _renumber(model: Any, adapted: Adapted) -> None:
    """transformers' own resizing can only add or drop rows at the end."""
    origins, config = adapted.origins, model.config
    firsts = torch.tensor([rows[0] if rows else 0 for rows in origins])

    def taken(matrix: Tensor) -> Tensor:
        rows, mean = matrix[firsts], matrix.mean(0)
        for place, own in enumerate(origins):
            if len(own) != 1:
                rows[place] = matrix[own].mean(0) if own else mean
        return rows

    places = {rows[0]: place for place, rows in reversed(list(enumerate(origins))) if len(rows) == 1}
    ids = {name: places.get(getattr(config, name, None)) for name in _TOKEN_IDS}  # type: ignore[arg-type]
    layers = filter(None, [model.get_input_embeddings(), model.get_output_embeddings()])
    for old in {layer.weight for layer in layers}:
        new = nn.Parameter(taken(old))
        for _, module in _holders(model, old):
            module.weight = new
            if isinstance(module, nn.Embedding):
                module.num_embeddings, module.padding_idx = len(new), ids["pad_token_id"]
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias = taken(model.final_logits_bias[0])[None]
    sizes = dict.fromkeys(("vocab_size", "decoder_vocab_size"), len(origins))
    config.update({name: value for name, value in (ids | sizes).items() if hasattr(config, name)})
    if model.can_generate():
        model.generation_config = type(model.generation_config)(**ids, max_length=256, num_beams=5)


def _with_lora(model: Any, rank: int) -> Any:
    """A classifier's new head lies outside the base, and is trained in full."""
    import peft  # It takes seconds to import.

    head = model.get_output_embeddings()
    inside = {*model.base_model.modules()} - {head}
    targets = [name for name, one in model.named_modules() if isinstance(one, nn.Linear) and one in inside]
    outside = set(model.parameters()) - set(model.base_model.parameters())
    wrapped = peft.get_peft_model(model, peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets))
    for parameter in outside:
        parameter.requires_grad_(True)
    return wrapped
