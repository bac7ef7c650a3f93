"""What only a whole process shows: exit codes, messages, imports and memory."""

import gzip
import os
import subprocess
import sys

import pytest

# With no limit on memory of its own, a process that ran away would take the machine with it.
CAPPED = """
import resource, ulimi.cli
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
ulimi.cli.main()"""
ENTITIES = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 10))

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and file names")


def refusal(*arguments):
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # Each thread reserves address space.
    done = subprocess.run([sys.executable, "-c", CAPPED, *arguments], capture_output=True, env=one_thread)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (2, b"", 1)
    return done.stderr.decode()


@linux_only
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt.gz", lambda: gzip.compress(bytes(2**22)) * 1000, "unpacks to more than 100 times"),
        ("a.tmx", lambda: f'<!DOCTYPE t [<!ENTITY e0 "a">{ENTITIES}]><t>&e9;</t>'.encode(), "XML entities"),
        ("a.txt", lambda: b"a " * 5_000_001, "longer than 10,000,000 characters"),
        ("a.txt", lambda: ("a" + "\u0301\u0323" * 100_000).encode(), "1,000 combining marks"),
    ],
    ids=["gzip", "entities", "line", "marks"],
)
def test_a_file_beyond_a_limit_is_refused_in_little_memory(stored_models, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content())
    assert message in refusal("segment", "apply", stored_models / "bpe", tmp_path / name)


@linux_only
@pytest.mark.parametrize(("gibibytes", "message"), [(1.5, "not enough memory"), (3, "more than 2 GiB")])
def test_a_file_too_large_to_hold_gets_a_message(stored_models, tmp_path, gibibytes, message):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(int(gibibytes * 2**30))  # A hole, which takes no room on the disk.
    assert message in refusal("segment", "apply", stored_models / "bpe", tmp_path / "a.txt")


@linux_only
def test_an_argument_that_is_not_text_is_refused(stored_models):
    assert "'omi \\udcff' is not valid" in refusal("lm", "suggest", stored_models / "words", b"omi \xff")


def test_help_imports_nothing_heavy():
    script = "import sys, ulimi.cli; print(*{'numpy', 'numba', 'regex', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == []
