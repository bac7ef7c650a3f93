"""A transformers translator as a CTranslate2 model."""

from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter

from ulimi.pretrained.hub import Base, quiet
from ulimi.pretrained.vocabulary import Vocabulary


class _Names:
    """What CTranslate2's converter asks of a tokenizer."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.__dict__.update({"bos_token": vocabulary.roles["pad_token"], **vocabulary.roles})
        self.get_vocab, self.convert_ids_to_tokens = vocabulary.ids.copy, vocabulary.pieces.__getitem__
        self.unk_token_id, self.special_tokens_map = vocabulary.role("unk"), dict[str, str]()


class _Converter(TransformersConverter):  # type: ignore[misc]
    def __init__(self, base: Base) -> None:
        super().__init__(base.name)
        self.base = base

    def load_model(self, *arguments: Any, **options: Any) -> Any:
        return self.base.model()

    def load_tokenizer(self, *arguments: Any, **options: Any) -> _Names:
        return _Names(self.base.vocabulary)


def write_ctranslate2(base: Base, folder: Path, quantisation: str = "int8") -> None:
    with quiet():
        _Converter(base).convert(str(folder), quantization=quantisation)
