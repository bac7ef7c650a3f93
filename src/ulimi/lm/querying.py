"""`ulimi lm eval`, `score`, `suggest` and `generate`, as functions of a model's folder."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ulimi.lm import bulk
from ulimi.lm.evaluation import Evaluation
from ulimi.lm.model import load
from ulimi.lm.passage import read_passage
from ulimi.lm.scores import Scores
from ulimi.lm.suggesting import Suggestion
from ulimi.text import Paths, StrPath
from ulimi.text.lines import query_lines


def evaluate(
    model: StrPath,
    files: Paths = (),
    *,
    lines: Iterable[str] | None = None,
    context: bool = False,
    adapt: bool = False,
    columns: Sequence[str] = (),
    encoding: str | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Evaluation:
    """The model's figures on a test text, given as files or in `lines`."""
    loaded = load(model, device=device, threads=threads)
    passage = read_passage(files, lines, columns=columns, encoding=encoding)
    return loaded.evaluate_passage(passage, context, adapt)


def score(
    model: StrPath,
    file: StrPath | None = None,
    *,
    lines: Iterable[str] | None = None,
    context: bool = False,
    adapt: bool = False,
    columns: Sequence[str] = (),
    encoding: str | None = None,
    device: str | None = None,
    threads: int | None = None,
) -> Scores:
    """A score for each line, blank ones too. With neither `file` nor `lines`, reads standard input."""
    if file and lines is None and not (context or adapt or columns or encoding) and bulk.is_large(Path(file)):
        # Checking a large model and reading a large text both leave the interpreter free to start Numba.
        with ThreadPoolExecutor(2) as beside:
            loading = beside.submit(load, model, device=device, threads=threads)
            reading = beside.submit(bulk.read_blocks, Path(file))
            bulk.warm_up()
        loaded, blocks = loading.result(), reading.result()
        if blocks and (scores := bulk.score_file(loaded, blocks, threads)):
            return scores
    else:
        loaded = load(model, device=device, threads=threads)
    return loaded.score(query_lines(file, lines, columns, encoding), context=context, adapt=adapt)


def suggest(
    model: StrPath, typed: str = "", *, count: int = 5, device: str | None = None
) -> list[Suggestion]:
    """See `LanguageModel.suggest`. To ask more than once, load the model."""
    return load(model, device=device).suggest(typed, count)


def generate(
    model: StrPath,
    prompt: str = "",
    *,
    count: int = 1,
    words: int = 100,
    temperature: float = 1.0,
    top: int | None = None,
    seed: int = 1,
    device: str | None = None,
) -> list[str]:
    """See `LanguageModel.generate`."""
    loaded = load(model, device=device)
    return loaded.generate(prompt, count=count, words=words, temperature=temperature, top=top, seed=seed)
