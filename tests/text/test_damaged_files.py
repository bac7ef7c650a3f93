"""Seeded damage to a file of each format: it is read or refused, and never misread in shape."""

import gzip
import random
import unicodedata

import pytest

from ulimi import text
from ulimi.errors import UlimiError

ROWS = [["Ẹ̀kọ́ dára, ó ní", 'He said "good".'], ["ئۆي", "house\nand home"], ["ng'ombe", "=cow"]] * 2
CONLLU = "# text = Ọmọ wá\n1\tỌmọ" + "\t_" * 8 + "\n2\twá" + "\t_" * 8 + "\n\n1\tYebo" + "\t_" * 8 + "\n"
INSERTS = [*(bytes([byte]) for byte in b'\n\r\t",;:[]{}<>&\\ 0\0\xff'), b"\xef\xbb\xbf", b"\\ud800", b"null"]


def damaged(draw, data):
    for _ in range(draw.randint(1, 3)):
        at, other = draw.randrange(len(data) + 1), draw.randrange(len(data) + 1)
        insert = draw.choice([b"", draw.choice(INSERTS), data[other : other + draw.randint(1, 30)]])
        data = data[:at] + insert + data[at + draw.choice([0, 0, 1, 8, len(data)]) :]
    return data


def sound(suffix, folder):
    path = folder / f"sound{suffix}"
    if text.is_table(path):
        text.write_table(path, ["yor", "eng"], ROWS)
        return path.read_bytes()
    plain = (CONLLU if suffix == ".conllu" else "".join(f"{row[0]}\n" for row in ROWS)).encode()
    return gzip.compress(plain, mtime=0) if suffix.endswith(".gz") else plain


@pytest.mark.parametrize("suffix", [".txt", ".txt.gz", ".conllu", ".csv", ".tsv", ".jsonl", ".tmx", ".xlsx"])
def test_a_damaged_file_gives_tidy_lines_or_a_message_that_names_it(tmp_path, suffix):
    draw, data, path = random.Random(suffix), sound(suffix, tmp_path), tmp_path / f"damaged{suffix}"
    outcomes = set()
    for _ in range(60 if suffix == ".xlsx" else 400):
        path.write_bytes(damaged(draw, data))
        try:
            read = text.read_lines(path, lang="yor")
            if text.is_table(path):
                pairs = text.read_pairs([path])
                assert len(pairs.source) == len(pairs.target)
        except UlimiError as error:
            assert path.name in str(error)
            outcomes.add("refused")
            continue
        outcomes.add("read")
        assert len(read.numbers) == len(read) and list(read.numbers) == sorted(read.numbers)
        for line in read.lines:
            assert len(f"{line}.".splitlines()) == 1 and "\ufeff" not in line
            assert unicodedata.is_normalized("NFC", line.encode().decode())
    assert outcomes == {"read", "refused"}
