import random
from collections import Counter

import pytest

from ulimi.corpus import split
from ulimi.errors import UlimiError
from ulimi.text import read_table

LINES = [f"line {i}" for i in range(100)]


def test_command_cuts_sequential_blocks(ulimi, write, tmp_path):
    write("all.eng", LINES)
    write("all.zul", [f"umugqa {i}" for i in range(100)])
    report = ulimi(
        "corpus", "split", "all.eng", "all.zul", "--out", "out", "--test", "5", "--subset", "3", "--json"
    )
    assert report == {"train": 85, "dev": 10, "test": 5, "train-3": 3, "rejected": 0}
    assert (tmp_path / "out/dev.eng").read_text().splitlines() == LINES[85:95]
    assert (tmp_path / "out/test.zul").read_text().splitlines() == [f"umugqa {i}" for i in range(95, 100)]


@pytest.mark.parametrize("shuffle", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_no_side_is_in_two_splits_and_nothing_is_lost(shuffle, seed):
    dice = random.Random(seed)
    pairs = [(f"a{dice.randrange(600)}", f"b{dice.randrange(600)}") for _ in range(300)]
    rows = split(pairs=pairs, shuffle=shuffle, seed=seed).rows
    assert sorted(row for chosen in rows.values() for row in chosen) == list(range(300))
    texts = [{side for row in chosen for side in pairs[row]} for chosen in rows.values()]
    assert sum(map(len, texts)) == len(set.union(*texts))
    assert [len(rows["dev"]), len(rows["test"])] == pytest.approx([30, 30], abs=0 if shuffle else 4)


def test_the_seed_decides():
    first, again, other = (split(lines=LINES, shuffle=True, seed=seed).rows for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("shuffle", [False, True])
def test_labels_are_in_proportion_in_splits_and_nested_subsets(write, tmp_path, shuffle):
    labels = ["sport"] * 120 + ["health"] * 60 + ["arts"] * 20
    path = write("news.csv", ["text,label", *(f"story {i},{label}" for i, label in enumerate(labels))])
    rows = split(path, out=tmp_path / "out", shuffle=shuffle, subsets=[40, 20]).rows
    for name in ("dev", "test", "train-20"):
        counts = Counter(read_table(tmp_path / f"out/{name}.csv").column("label"))
        assert counts == {"sport": 12, "health": 6, "arts": 2}
    assert set(rows["train-20"]) < set(rows["train-40"]) < set(rows["train"])


def test_documents_stay_whole_and_their_boilerplate_stays_out(write, tmp_path):
    lines = ["Read more" if i % 10 == 9 else line for i, line in enumerate(LINES)]
    by_column = write("a.tsv", ["doc\ttext", *(f"d{i // 10}\t{line}" for i, line in enumerate(lines))])
    rows = split(by_column, document="doc", shuffle=True, out=tmp_path / "out").rows
    assert [len({row // 10 for row in chosen}) for chosen in rows.values()] == [8, 1, 1]
    assert read_table(tmp_path / "out/rejected.tsv").column("text") == ["Read more"] * 2
    names = write("a.docs", [f"d{i // 10}" for i in range(100)])
    assert split(lines=lines, document=names, shuffle=True).rows == rows


def test_blank_lines_are_reported():
    result = split(lines=["a", "", "b", "c"], dev=1, test=0)
    assert (result.rows, result.dropped.lines) == ({"train": [0, 2], "dev": [3], "test": []}, [2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dev": 0.5, "test": 0.5}, "leave nothing"),
        ({"dev": 1.5}, "share below 1"),
        ({"test": -1}, "share below 1"),
        ({"subsets": [81]}, "from 80 training"),
        ({"lines": ["same"] * 50}, "too few distinct lines"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(UlimiError, match=message):
        split(**{"lines": LINES} | options)
