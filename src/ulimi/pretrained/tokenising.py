"""Each family's tokenizer as a `Vocabulary` that cuts text the same way."""

import json
from collections.abc import Sequence
from typing import Any

from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers

from ulimi.errors import UlimiError
from ulimi.pretrained.languages import TOKEN
from ulimi.pretrained.vocabulary import NEVER, ROLES, Spec, Vocabulary
from ulimi.segment.base import BYTE_PIECES


def vocabulary_of(tokenizer: Any, rows: int, name: str) -> Vocabulary:
    """With a piece for each of the model's `rows`, which are often more than its tokenizer has."""
    named = {number: piece for piece, number in tokenizer.get_vocab().items()}
    named |= getattr(tokenizer, "id_to_lang_token", {})
    roles = {role: str(getattr(tokenizer, role)) for role in ROLES if getattr(tokenizer, role, None)}
    if type(tokenizer).__name__ == "ByT5Tokenizer":
        named |= dict(enumerate(BYTE_PIECES, tokenizer.offset))
    pieces = [named.get(number, f"<unused {number}>") for number in range(rows)]
    if hasattr(tokenizer, "backend_tokenizer"):
        specs = [json.loads(tokenizer.backend_tokenizer.to_str())]
    elif type(tokenizer).__name__ == "ByT5Tokenizer":
        specs = [_of_bytes(pieces)]
    elif hasattr(tokenizer, "sp_model"):
        specs = [_of_sentencepiece(tokenizer.sp_model, pieces, roles["unk_token"])]
    elif hasattr(tokenizer, "spm_source") and not tokenizer.separate_vocabs:
        sides = tokenizer.spm_source, tokenizer.spm_target
        specs = [_of_sentencepiece(side, pieces, roles["unk_token"]) for side in sides]
    else:
        raise UlimiError(
            f"Ulimi cannot adapt the tokenizer of {name}. Give a model with one vocabulary for both sides."
        )
    marked = set(tokenizer.all_special_tokens)
    specials = [
        one
        for number, one in enumerate(pieces)
        if one in marked or number not in named or TOKEN.fullmatch(one)
    ]
    return Vocabulary(specs, roles).with_pieces(pieces, specials)


def _of_bytes(pieces: Sequence[str]) -> Spec:
    tokenizer = Tokenizer(
        models.BPE({piece: place for place, piece in enumerate(pieces)}, [], byte_fallback=True)
    )
    tokenizer.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
    return json.loads(tokenizer.to_str())


def _of_sentencepiece(model: Any, pieces: Sequence[str], unknown: str) -> Spec:
    ids = {piece: place for place, piece in enumerate(pieces)}
    scores = {model.id_to_piece(piece): model.get_score(piece) for piece in range(len(model))}
    if all(score.is_integer() for score in scores.values()):  # BPE: a score is a merge's rank.
        ranked = sorted(filter(ids.__contains__, scores), key=lambda piece: -scores[piece])
        halves = ((piece[:cut], piece[cut:]) for piece in ranked for cut in range(1, len(piece)))
        merges = [pair for pair in halves if all(half in ids and half in scores for half in pair)]
        tokenizer = Tokenizer(models.BPE(ids, merges, unk_token=unknown, fuse_unk=True))
    else:
        tokenizer = Tokenizer(models.Unigram([(one, scores.get(one, NEVER)) for one in pieces], ids[unknown]))
    tokenizer.normalizer = normalizers.NFKC()
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    return json.loads(tokenizer.to_str())
