"""A trained network as a CTranslate2 model."""

from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs

from ulimi.jit import Array
from ulimi.mt.codec import Codec
from ulimi.mt.network import Network
from ulimi.nn.kernels.norm import EPSILON
from ulimi.nn.transformer import FeedForward, Stack
from ulimi.segment import BOS, PAD, UNK


def write_ctranslate2(
    network: Network, codec: Codec, folder: Path, language: int = 0, quantisation: str = "int8"
) -> None:
    settings, pieces = network.settings, codec.pieces
    pre_norm = settings.norm == "pre"
    shared = {
        "num_heads": settings.heads,
        "pre_norm": pre_norm,
        "layernorm_embedding": not pre_norm,
        "rotary_dim": 0 if settings.positions == "rotary" else None,  # 0 is CTranslate2's "the whole head"
    }
    encoder = specs.TransformerEncoderSpec(settings.encoder_layers, **shared)
    decoder = specs.TransformerDecoderSpec(settings.decoder_layers, **shared)
    assert isinstance(network.encoder, Stack)
    _copy_stack(network.encoder, encoder, ("self_attention", "ffn"))
    _copy_stack(network.decoder(language), decoder, ("self_attention", "attention", "ffn"))
    controls = [PAD, UNK, BOS]  # CTranslate2 wants them in the target vocabulary, so a bias bans them.
    table, written = _array(network.table()), [*controls, *codec.writable]
    encoder.embeddings[0].weight = table
    decoder.embeddings.weight = decoder.projection.weight = table[written]
    if network.tags:
        decoder.embeddings.weight = table[written] + table[network.tags[language]]
    decoder.projection.bias = np.zeros(len(written), np.float32)
    decoder.projection.bias[: len(controls)] = -1e4

    model = specs.TransformerSpec(encoder, decoder)
    model.config.add_source_eos, model.config.layer_norm_epsilon = True, EPSILON
    model.register_source_vocabulary(pieces)
    model.register_target_vocabulary([pieces[unit] for unit in written])
    model.validate()
    model.optimize(quantisation)
    folder.mkdir(parents=True)
    model.save(str(folder))


def _copy_stack(stack: Stack, spec: Any, names: tuple[str, ...]) -> None:
    parts = [getattr(layer, name) for layer in spec.layer for name in names]
    for part, branch in zip(parts, stack.branches, strict=True):
        targets = [part.linear_0, part.linear_1] if isinstance(branch, FeedForward) else part.linear
        for target, layer in zip(targets, branch.children(), strict=True):
            target.weight = _array(layer.weight)

    norms = [part.layer_norm for part in parts]
    norms = [*norms, spec.layer_norm] if spec.pre_norm else [spec.layernorm_embedding, *norms]
    for target, norm in zip(norms, stack.norms, strict=True):
        target.gamma, target.beta = _array(norm.gain), _array(norm.bias)


def _array(tensor: Any) -> Array:
    return tensor.detach().cpu().numpy().copy()  # CTranslate2 quantises in place.
