"""A pretrained model's tokenizer, in the one form that every family is brought to. It needs no PyTorch."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tokenizers import Tokenizer, processors

TOKENIZER_FILE = "tokenizer.json"
TARGET_FILE = "target-tokenizer.json"
ROLES_FILE = "tokenizer_config.json"
ROLES = ("pad_token", "unk_token", "bos_token", "eos_token", "cls_token", "sep_token")
NEVER = -1000.0  # A unigram score that loses to any other way of cutting a word.

Spec = dict[str, Any]  # The contents of a tokenizer.json.


@dataclass(frozen=True)
class Vocabulary:
    specs: Sequence[Spec]  # One for both sides or, as Marian has, one for each. They share their ids.
    roles: Mapping[str, str]

    @cached_property
    def pieces(self) -> list[str]:
        return [piece for piece, _ in sorted(self.ids.items(), key=lambda entry: entry[1])]

    @cached_property
    def ids(self) -> dict[str, int]:
        return self.tokenizers[0].get_vocab()

    @cached_property
    def specials(self) -> list[str]:
        return [token["content"] for token in self.specs[0]["added_tokens"] if token["special"]]

    @cached_property
    def tokenizers(self) -> list[Tokenizer]:
        tokenizers = [Tokenizer.from_str(json.dumps(spec)) for spec in self.specs]
        for tokenizer in tokenizers:
            tokenizer.encode_special_tokens = True  # `</s>` in a sentence is text.
        return tokenizers

    def role(self, name: str) -> int:
        return self.ids[self.roles[f"{name}_token"]]

    def encode(self, lines: Sequence[str], *, target: bool = False) -> list[list[int]]:
        encoded = self.tokenizers[-target].encode_batch_fast(list(lines), add_special_tokens=False)
        return [one.ids for one in encoded]

    def decode(self, ids: Sequence[int]) -> str:
        return self.tokenizers[0].decode(list(ids), skip_special_tokens=True)

    def with_pieces(self, pieces: Sequence[str], specials: Sequence[str], **changes: Any) -> Self:
        """Renumbered to hold just `pieces`. `changes` replace parts of the specification."""
        specs = [
            _renumbered(spec | changes, pieces, specials, self.roles["unk_token"]) for spec in self.specs
        ]
        return type(self)(specs, self.roles)

    def save(self, folder: Path, before: Sequence[str], after: Sequence[str]) -> None:
        """For AutoTokenizer too, which then puts each text between the pieces `before` and `after`."""
        frame = {f"piece{place}": piece for place, piece in enumerate([*before, *after])}
        names = list(frame)
        tokenizer = Tokenizer.from_str(json.dumps(self.specs[0]))
        tokenizer.post_processor = processors.TemplateProcessing(
            single=[*names[: len(before)], "$A", *names[len(before) :]],
            special_tokens=[
                {"id": name, "ids": [self.ids[one]], "tokens": [one]} for name, one in frame.items()
            ],
        )
        (folder / TOKENIZER_FILE).write_bytes(tokenizer.to_str().encode())
        for spec in self.specs[1:]:
            (folder / TARGET_FILE).write_bytes(json.dumps(spec, ensure_ascii=False).encode())
        usage = {"tokenizer_class": "TokenizersBackend", "model_input_names": ["input_ids", "attention_mask"]}
        (folder / ROLES_FILE).write_bytes(json.dumps({**usage, **self.roles}, indent=2).encode())

    @classmethod
    def load(cls, folder: Path) -> Self:
        paths = [path for path in (folder / TOKENIZER_FILE, folder / TARGET_FILE) if path.exists()]
        roles = json.loads((folder / ROLES_FILE).read_bytes())
        return cls(
            [json.loads(path.read_bytes()) for path in paths],
            {one: roles[one] for one in ROLES if one in roles},
        )


def _renumbered(spec: Spec, pieces: Sequence[str], specials: Sequence[str], unknown: str) -> Spec:
    ids, model, special = (
        {piece: place for place, piece in enumerate(pieces)},
        dict(spec["model"]),
        set(specials),
    )
    if model["type"] == "Unigram":
        scores = dict(model["vocab"])
        usable = sorted(score for score in scores.values() if score > NEVER)
        typical = usable[len(usable) // 2]
        model["vocab"] = [[one, NEVER if one in special else scores.get(one, typical)] for one in pieces]
        model["unk_id"] = ids[unknown]
    else:
        model["vocab"] = ids
    if model["type"] == "BPE":
        merges = (merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"])
        model["merges"] = [[a, b] for a, b in merges if a in ids and b in ids and a + b in ids]
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    added = {token["content"]: token for token in spec["added_tokens"]}
    added |= {piece: flags | {"content": piece} for piece in specials}
    tokens = sorted(
        (token | {"id": ids[piece]} for piece, token in added.items() if piece in ids),
        key=lambda token: token["id"],
    )
    return spec | {
        "model": model,
        "added_tokens": tokens,
        "post_processor": None,
        "padding": None,
        "truncation": None,
    }
