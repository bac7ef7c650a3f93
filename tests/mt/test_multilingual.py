import numpy as np
import pytest
from fastapi.testclient import TestClient

from ulimi import mt, store, text
from ulimi.errors import UlimiError
from ulimi.mt import mixture
from ulimi.mt.mixture import Pool
from ulimi.server.serving import create_app
from ulimi.text import Direction

WORDS = {"water": "mmiri", "child": "nwa", "house": "ulo", "road": "uzo", "king": "eze"}


def igbo(line):
    return " ".join(WORDS[word] for word in line.lower().rstrip(".").split()).capitalize() + "."


@pytest.fixture(scope="module")
def files(tmp_path_factory, make_pairs, write_pairs):
    folder, random = tmp_path_factory.mktemp("languages"), np.random.default_rng(0)
    lines = [
        " ".join(random.permutation(list(WORDS))[: random.integers(2, 6)]).capitalize() + "."
        for _ in range(600)
    ]
    text.write_lines(folder / "more.tsv", ["ibo\teng", *(f"{igbo(line)}\t{line}" for line in lines)])
    return [*write_pairs(folder / "train", make_pairs(1000)), folder / "more.tsv"]


@pytest.fixture(scope="module", params=["shared", "separate"])
def both(request, files, tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp(request.param) / "both"
    mt.train(files, out=out, steps=200, settings=tiny | {"decoders": request.param, "checks": 1})
    return out


def test_one_model_writes_the_language_that_is_asked_for(both, tmp_path):
    manifest, line = store.read_manifest(both), "King water road."
    assert manifest.languages == {"source": "eng", "target": ["yor", "ibo"]}
    assert all(one["dev_chrf"] > 50 for one in manifest.details["directions"])
    for engine in ("ctranslate2", "torch"):
        translator = mt.load(both, engine=engine)
        assert translator.translate(line, to="Igbo") == igbo(line)
        assert translator.translate(line, to="yo").startswith("Ọba omi")
    with pytest.raises(UlimiError, match=r"eng to yor, eng to ibo\. Choose with --to"):
        translator.translate(line)
    for name, content in (("test.eng", line), ("test.ibo", igbo(line))):
        text.write_lines(tmp_path / name, [content])
    assert mt.evaluate(both, tmp_path / "test.eng", tmp_path / "test.ibo").chrf == 100


def test_an_export_of_one_target_runs_as_its_readme_says(both, tmp_path, monkeypatch):
    mt.export(both, out=tmp_path, to="ibo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    exec((tmp_path / "README.md").read_text().split("```")[1].removeprefix("python"), names)
    assert names["translate"]("King water road.") == "Eze mmiri uzo."


def test_the_server_offers_each_direction(both):
    with TestClient(create_app([both]), base_url="http://localhost") as client:
        assert client.get("/languages").json()[0]["targets"] == ["ig", "yo"]
        asked = {"q": "King water road.", "model": "both"}
        assert (
            client.post("/translate", json=asked | {"target": "ig"}).json()["translatedText"]
            == "Eze mmiri uzo."
        )
        assert client.post("/translate", json=asked).status_code == 400


def test_several_targets_can_be_back_translated_for(files, tiny, make_pairs, write_pairs, tmp_path):
    mono = write_pairs(tmp_path / "mono", make_pairs(80, seed=3))[1]
    manifest = mt.train(
        files, mono=mono, rounds=2, out=tmp_path / "model", steps=16, settings=tiny | {"checks": 1}
    )
    assert manifest.details["rounds"][1]["synthetic_pairs"] > 0
    backward = mt.load(tmp_path / "model/rounds/backward-1")
    assert backward.directions == [("yor", "eng"), ("ibo", "eng")]
    with pytest.raises(UlimiError, match="Choose with --from"):
        backward.translate("Omi.")


def test_an_rnn_learns_and_decodes_by_the_same_search(make_pairs, tiny, tmp_path):
    mt.train(
        pairs=make_pairs(1500), out=tmp_path / "rnn", arch="rnn", steps=250, settings=tiny | {"checks": 1}
    )
    assert mt.evaluate(tmp_path / "rnn", pairs=make_pairs(50, seed=5)).chrf > 70
    with pytest.raises(UlimiError, match="CTranslate2 cannot run"):
        mt.export(tmp_path / "rnn", out=tmp_path / "exported")


def test_files_and_tables_are_sorted_by_direction(tmp_path):
    for name, lines in {
        "a.eng": ["water"], "a.zul": ["amanzi"], "b.en": ["child"], "b.xho": ["umntwana"],
        "c.tsv": ["zul\teng", "indlu\thouse"], "d.tsv": ["eng\tzul\txho", "road\tumgwaqo\tindlela"],
        "e.txt": ["king"], "f.txt": ["inkosi"],
    }.items():  # fmt: skip
        text.write_lines(tmp_path / name, lines)

    def read(names, **options):
        found = text.read_directions([tmp_path / name for name in names.split()], **options)
        return {str(Direction.of(pairs)): pairs.target for pairs in found}

    assert read("c.tsv a.eng a.zul b.en b.xho") == {
        "eng to zul": ["amanzi", "indlu"],
        "en to xho": ["umntwana"],
    }
    assert read("d.tsv", target="zul,xho") == {"eng to zul": ["umgwaqo"], "eng to xho": ["indlela"]}
    assert read("a.eng a.zul e.txt f.txt") == {"eng to zul": ["amanzi", "inkosi"]}
    assert list(read("a.eng a.zul a.zul a.eng", target="zul,eng")) == ["eng to zul", "zul to eng"]
    for names, options, message in [
        ("a.eng a.zul a.zul a.eng", {}, "look swapped"),
        ("a.eng a.zul b.en b.xho e.txt f.txt", {}, "e.txt are unclear"),
        ("a.eng a.zul", {"target": "zul,nso"}, "No file has text in nso"),
    ]:
        with pytest.raises(UlimiError, match=message):
            read(names, **options)


@pytest.mark.parametrize("by_length", [False, True])
@pytest.mark.parametrize(("share", "synthetic"), [(0.25, 0.25), (None, 0.5), (1.0, 1.0)])
def test_every_part_of_an_epoch_has_the_shares_that_were_asked_for(share, synthetic, by_length):
    sizes, random = [(9000, False), (1000, False), (10_000, True)], np.random.default_rng(0)
    pools = [
        Pool(
            [[row] for row in range(size)],
            [[0] * length for length in random.integers(5, 15, size)],
            [],
            number,
            made,
        )
        for number, (size, made) in enumerate(sizes)
    ]
    batches = mixture.batches(pools, mixture.repeats(pools, 2, share), 30, random, by_length=by_length)
    first = np.concatenate([batch.languages for batch in batches[: len(batches) // 4]])
    # At temperature 2, nine times the text is read three times as often.
    wanted = [0.75 * (1 - synthetic), 0.25 * (1 - synthetic), synthetic]
    assert np.bincount(first) / len(first) == pytest.approx(wanted, abs=0.02)
    read = [source[0] for batch in batches for source in batch.into(2).sources]
    assert sorted(set(read)) == list(range(10_000))
