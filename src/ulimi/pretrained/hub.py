"""Opening a model through transformers, by name or from a folder, without running any code of its own."""

import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import ModelCard
from safetensors import SafetensorError
from transformers.utils.hub import cached_file

from ulimi.errors import UlimiError
from ulimi.pretrained import CONFIG_FILE, tokenising
from ulimi.pretrained.vocabulary import TOKENIZER_FILE, Vocabulary

TRANSLATORS = ("t5", "mt5", "m2m_100", "marian")
ORIGIN = "ulimi_base"  # In a fine-tuned model's configuration: what it came from.
_DROPOUT = ("dropout_rate", "dropout", "hidden_dropout_prob")
# Dropout inside attention rules out its fused kernel, and a skipped layer has no gradient to share.
_UNUSED = ("attention_dropout", "attention_probs_dropout_prob", "encoder_layerdrop", "decoder_layerdrop")


@dataclass(frozen=True)
class Base:
    name: str
    translates: bool  # Or else classifies.

    @cached_property
    def config(self) -> Any:
        if Path(self.name).exists() and not Path(self.name, CONFIG_FILE).is_file():
            raise UlimiError(
                f"{self.name} is not a transformers model: it has no {CONFIG_FILE}. "
                "To go on from a translator that Ulimi trained, use --init."
            )
        with self._opening():
            config = transformers.AutoConfig.from_pretrained(self.name, trust_remote_code=False)
        if self.translates and config.model_type not in TRANSLATORS:
            raise UlimiError(
                f"{self.name} is a {config.model_type} model, and Ulimi translates with NLLB, M2M-100, "
                "Marian, T5, mT5 and ByT5. Give one of those."
            )
        if not self.translates and type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING:
            raise UlimiError(f"{self.name} is a {config.model_type} model. Give an encoder, such as XLM-R.")
        return config

    @property
    def is_fine_tuned(self) -> bool:
        """By Ulimi, so that its vocabulary is already trimmed."""
        return hasattr(self.config, ORIGIN)

    @cached_property
    def origin(self) -> dict[str, str]:
        """For the model card. A folder gives only its name, which says nothing about this machine."""
        if self.is_fine_tuned:
            return getattr(self.config, ORIGIN)
        folder = Path(self.name)
        try:
            with self._opening():
                path = cached_file(self.name, "README.md")
                licence = ModelCard(
                    Path(path or "").read_text(encoding="utf-8"), ignore_metadata_errors=True
                ).data.get("license")
        except UlimiError:
            licence = None
        stated = ", ".join(licence) if isinstance(licence, list) else licence
        return {
            "name": folder.resolve().name if folder.is_dir() else self.name,
            "licence": stated or "not stated",
        }

    @cached_property
    def inner_weights(self) -> int:
        """Without the embeddings, which trimming makes small."""
        with torch.device("meta"), self._opening():
            model = transformers.AutoModel.from_config(self.config, trust_remote_code=False)
        return model.num_parameters(exclude_embeddings=True)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        if self.is_fine_tuned and Path(self.name, TOKENIZER_FILE).is_file():
            return Vocabulary.load(Path(self.name))
        return tokenising.vocabulary_of(self._tokenizer, self.config.vocab_size, self.name)

    @property
    def stated_target(self) -> str | None:
        """Marian names it in its tokenizer."""
        return getattr(self._tokenizer, "target_lang", None) if self.config.model_type == "marian" else None

    @cached_property
    def _tokenizer(self) -> Any:
        with self._opening():
            return transformers.AutoTokenizer.from_pretrained(self.name, trust_remote_code=False)

    def model(self, dropout: float = 0.0, labels: list[str] | None = None) -> Any:
        """In float32. With `labels`, it gets a new head for them."""
        config = type(self.config).from_dict(json.loads(self.config.to_json_string(use_diff=False)))
        rates = dict.fromkeys(_DROPOUT, dropout) | dict.fromkeys(_UNUSED, 0.0)
        config.update({name: rate for name, rate in rates.items() if hasattr(config, name)})
        if labels:
            config.id2label = dict(enumerate(labels))
            config.label2id = {label: number for number, label in enumerate(labels)}
        kind = (
            transformers.AutoModelForSeq2SeqLM
            if self.translates
            else transformers.AutoModelForSequenceClassification
        )
        with self._opening():
            return kind.from_pretrained(
                self.name,
                config=config,
                dtype=torch.float32,
                trust_remote_code=False,
                weights_only=True,
                # A folder that Ulimi wrote may have come from anyone, and never holds a pickle.
                use_safetensors=self.is_fine_tuned or None,
                ignore_mismatched_sizes=bool(labels),
            )

    @contextmanager
    def _opening(self) -> Iterator[None]:
        try:
            with quiet():
                yield
        except (OSError, ValueError, SafetensorError) as error:
            reason = str(error).strip().partition("\n")[0][:300]
            if "trust_remote_code" in str(error):
                raise UlimiError(f"{self.name} needs code of its own, which Ulimi never runs.") from None
            if Path(self.name).exists():
                raise UlimiError(f"Cannot open the model in {self.name} ({reason}). Copy it again.") from None
            raise UlimiError(
                f"There is no folder {self.name}, and the Hugging Face hub gave no such model ({reason}). "
                "Check the name and the network, or download the model and give its folder."
            ) from None


@contextmanager
def quiet() -> Iterator[None]:
    """transformers reports every weight that it ties or starts anew, and draws bars."""
    log = transformers.utils.logging
    level, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        log.set_verbosity(level)
        if bars:
            log.enable_progress_bar()
