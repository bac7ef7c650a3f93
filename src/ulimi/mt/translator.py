"""Lines of text in, one translation for each out."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import overload

from ulimi import store
from ulimi.errors import UlimiError, unknown_name
from ulimi.mt import ranking, slots
from ulimi.mt.chunks import chunks
from ulimi.mt.codec import Codec
from ulimi.mt.engine import Bounds, Engine, Search
from ulimi.text import StrPath, as_line, detokenise, normalise, same_language

KIND = "translator"
WEIGHTS_FILE = "weights.safetensors"
CTRANSLATE2_FOLDER = "ctranslate2"
ENGINES = ("ctranslate2", "torch")
LINES_AT_ONCE = 10_000  # Bounds the memory that a large file's beams take.


@dataclass(frozen=True)
class Decoding:
    """What decoding learned from the training pairs."""

    longest_source: int  # characters; a longer sentence is translated in parts
    length_ratio: float  # target units to each source unit
    detokenise: bool  # false for a source language that spaces its punctuation, as French does
    least_share: float  # of the usual length, before which a translation may not end
    length_penalty: float
    repetition_penalty: float

    def bounds(self, units: int) -> Bounds:
        """They depend on a sentence's own source alone, and are rounded so that many sentences share them."""
        grain = 4 if units < 32 else 8
        usual = self.length_ratio * (units // grain * grain + grain / 2)
        # Short sentences vary too much in length to be held to a share of it.
        return Bounds(max(1, int(self.least_share * usual) - 2), math.ceil(1.5 * usual) + 10)


@dataclass(frozen=True)
class Translator:
    codec: Codec
    engine: Engine
    decoding: Decoding
    source_language: str | None = None
    target_language: str | None = None

    def check_target(self, to: str | None) -> None:
        if to and self.target_language and not same_language(to, self.target_language):
            raise UlimiError(f"This model translates into {self.target_language}, not {to}. Leave out --to.")

    @overload
    def translate(self, lines: str, search: Search = ...) -> str: ...  # type: ignore[overload-overlap]

    @overload
    def translate(self, lines: Iterable[str], search: Search = ...) -> list[str]: ...

    def translate(self, lines: str | Iterable[str], search: Search = Search()) -> str | list[str]:
        """One translation for each line, blank for a blank one. A single string gives a single string."""
        if isinstance(lines, str):
            return "\n".join(self.translate(lines.split("\n"), search))
        remaining, translations = iter(lines), []
        while block := list(islice(remaining, LINES_AT_ONCE)):
            parts = [list(chunks(self._ordinary(line), self.source_language, self._fits)) for line in block]
            translated = iter(self._translate_chunks([chunk for line in parts for chunk in line], search))
            translations += [normalise(" ".join(islice(translated, len(line)))) for line in parts]
        return translations

    def _ordinary(self, line: str) -> str:
        """As the model's training text was: a tokenised line reads the same as an ordinary one."""
        line = normalise(as_line(line))
        return detokenise(line) if self.decoding.detokenise else line

    def _fits(self, text: str) -> bool:
        if len(text) > slots.LONGEST:
            return False
        spans = self.codec.spans(text)
        read = len(text) - sum(end - start for start, end in spans)
        return read <= self.decoding.longest_source and len(spans) <= len(slots.SLOTS)

    def _translate_chunks(self, sources: Sequence[str], search: Search) -> list[str]:
        filled = [slots.fill(source, self.codec.spans(source)) for source in sources]
        # What holds no word, such as a bare number or an address, is its own translation.
        worded = [index for index, (text, _) in enumerate(filled) if any(map(str.isalpha, text))]
        ids = self.codec.encode([filled[index][0] for index in worded])
        bounds = [self.decoding.bounds(len(row)) for row in ids]
        beams = self.engine.search(ids, bounds, self.decoding.repetition_penalty, search)
        translations = list(sources)
        for index, beam in zip(worded, beams, strict=True):
            translations[index] = ranking.choose(
                beam, *filled[index], self.codec, self.decoding.length_penalty
            )
        return translations


def load(
    model: StrPath, *, device: str | None = None, engine: str | None = None, threads: int | None = None
) -> Translator:
    """Open a translator. It decodes with CTranslate2 on the CPU, unless another `device` is named."""
    engine = engine or ("ctranslate2" if device in (None, "cpu") else "torch")
    if engine not in ENGINES:
        raise unknown_name("engine", engine, ENGINES)
    if engine == "ctranslate2" and device not in (None, "cpu"):
        raise UlimiError(f"The ctranslate2 engine runs on the CPU only. For {device}, use --engine torch.")
    folder = Path(model)
    manifest = store.read_manifest(folder, KIND)
    codec = Codec.load(folder)
    running: Engine
    if engine == "torch":
        from ulimi.mt.torch_engine import TorchEngine

        running = TorchEngine.load(folder / WEIGHTS_FILE, manifest.settings["model"], codec, device, threads)
    else:
        from ulimi.mt.ct2_engine import CTranslate2Engine

        running = CTranslate2Engine(folder / CTRANSLATE2_FOLDER, codec, threads)
    languages = manifest.languages["source"], manifest.languages["target"]
    return Translator(codec, running, Decoding(**manifest.details["decoding"]), *languages)
