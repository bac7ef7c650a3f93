"""Opening a fine-tuned translator, or a base model as it is."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ulimi import pretrained
from ulimi.mt.ct2_engine import CTranslate2Engine
from ulimi.mt.engine import Engine
from ulimi.mt.translator import Route, Translator
from ulimi.mt.tuned.route import Decoding, TunedRoute
from ulimi.pretrained.languages import Languages
from ulimi.pretrained.vocabulary import Vocabulary
from ulimi.text import Direction

if TYPE_CHECKING:
    from ulimi.pretrained.hub import Base

Engines = Callable[[Sequence[str]], Engine]  # By the pieces that start a translation.


@dataclass(frozen=True, kw_only=True)
class BaseTranslator(Translator):
    """It has whatever directions its languages allow."""

    languages: Languages
    engines: Engines

    def direction(self, source: str | None, to: str | None) -> Direction:
        self.languages.prompt(Direction(source, to))
        return Direction(source, to)

    def route(self, direction: Direction) -> Route:
        prompt = self.languages.prompt(direction)
        return TunedRoute(self.languages.vocabulary, self.engines(prompt.target), Decoding(*prompt))


def load_tuned(
    folder: Path,
    converted: Path,
    directions: Sequence[dict[str, Any]],
    device: str | None,
    threads: int | None,
) -> Translator:
    """With a `device` it decodes in PyTorch, and without one in CTranslate2."""
    vocabulary = Vocabulary.load(folder / pretrained.FOLDER)
    if device:
        from ulimi.pretrained.hub import Base

        engines = _in_torch(Base(str(folder / pretrained.FOLDER), translates=True), device, threads)
    else:
        engines = _in_ctranslate2(lambda: converted, vocabulary, threads)
    decodings = {Direction(one["source"], one["target"]): Decoding(**one["decoding"]) for one in directions}
    return Translator(
        {way: TunedRoute(vocabulary, engines(one.target_prompt), one) for way, one in decodings.items()}
    )


def load_base(name: str, device: str | None, threads: int | None) -> Translator:
    from ulimi.pretrained.converting import write_ctranslate2
    from ulimi.pretrained.hub import Base

    base = Base(name, translates=True)
    languages = Languages(base.vocabulary, base.config.model_type, name, base.stated_target)
    if device:
        return BaseTranslator({}, languages=languages, engines=_in_torch(base, device, threads))
    temporary = tempfile.TemporaryDirectory(prefix="ulimi-")  # It goes when the translator does.

    @cache
    def converted() -> Path:
        write_ctranslate2(base, Path(temporary.name, "model"))
        return Path(temporary.name, "model")

    return BaseTranslator(
        {}, languages=languages, engines=_in_ctranslate2(converted, base.vocabulary, threads)
    )


def _in_ctranslate2(folder: Callable[[], Path], vocabulary: Vocabulary, threads: int | None) -> Engines:
    end = vocabulary.role("eos")
    # Marian's padding is not in its CTranslate2 copy.
    banned = [
        piece for piece in vocabulary.specials if piece not in (vocabulary.pieces[end], vocabulary.pieces[-1])
    ]

    @cache
    def shared() -> CTranslate2Engine:
        return CTranslate2Engine(
            folder(), vocabulary.pieces, threads, end=end, appends_end=True, banned=banned
        )

    return lambda prompt: shared().starting_with(prompt)


def _in_torch(base: "Base", device: str, threads: int | None) -> Engines:
    from ulimi.mt.tuned.torch_engine import TunedEngine
    from ulimi.nn.machine import choose_device
    from ulimi.pretrained.seq2seq import Seq2Seq

    network = Seq2Seq(base.model()).to(choose_device(device)).eval()
    return lambda prompt: TunedEngine(network, base.vocabulary, prompt, threads)
