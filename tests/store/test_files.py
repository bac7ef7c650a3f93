import errno

import pytest

from ulimi import store
from ulimi.errors import UlimiError


def test_a_write_appears_only_when_whole(tmp_path):
    path = tmp_path / "weights.bin"
    path.write_text("old")
    with store.atomic_write(path) as file:
        file.write(b"new")
        assert path.read_text() == "old"
    assert (path.read_text(), list(tmp_path.iterdir())) == ("new", [path])


@pytest.mark.parametrize(
    ("failure", "raised", "message"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt, None),
        (OSError(errno.ENOSPC, "No space left"), UlimiError, "weights.bin: No space left"),
    ],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, failure, raised, message):
    path = tmp_path / "weights.bin"
    path.write_text("old")
    with pytest.raises(raised, match=message), store.atomic_write(path) as file:
        file.write(b"ne")
        raise failure
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_fingerprints_tell_apart_lines_order_and_sides():
    texts = [
        [["a", "b"]],
        [["b", "a"]],
        [["ab"]],
        [["a\nb"]],
        [["a"], ["b"]],
        [["a", "b"], []],
        [["a", "b", ""]],
    ]
    assert len({store.fingerprint(*sides) for sides in texts}) == len(texts)


def test_fingerprints_never_change():
    assert store.fingerprint(iter(["ọ̀rọ̀", "b"]), ["c"]) == "sha256:563f19b761caa3d6"
