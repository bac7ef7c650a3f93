"""A corpus's files from its publishers'."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from ulimi.corpus.data.entries import Dataset, Source, sources
from ulimi.corpus.data.readers import READERS

SPLITS = ("train", "dev", "test")
INDEX_FILE = "articles.tsv"


def convert(dataset: Dataset, fetch: Callable[[Source, str], dict[str, bytes]]) -> dict[str, bytes]:
    made: dict[str, Sequence[str]] = {}
    for step in dataset.steps:
        files: dict[str, bytes] = {}
        for source, _, pattern in (name.partition(":") for name in step.inputs):
            files |= {
                f"{source}:{path}": content for path, content in fetch(sources()[source], pattern).items()
            }
        for name, column in zip(step.outputs, READERS[step.read](files), strict=False):
            lines = column[step.skip :]
            blocks = [lines[start:stop] for start, stop in pairwise([0, *step.blocks, len(lines)])]
            if name == INDEX_FILE:
                made[name] = _index(blocks)
            else:
                made |= {
                    name.format(split=split): block for split, block in zip(SPLITS, blocks, strict=False)
                }
    return {name: "".join(f"{line}\n" for line in lines).encode() for name, lines in made.items()}


def _index(blocks: Sequence[Sequence[str]]) -> list[str]:
    """From the article of each line, the lines of each article."""
    rows = ["split\tfirst_line\tlines\tarticle"]
    for split, articles in zip(SPLITS, blocks, strict=True):
        first = 1
        for article, lines in groupby(articles):
            count = len(list(lines))
            rows.append(f"{split}\t{first}\t{count}\t{article}")
            first += count
    return rows
