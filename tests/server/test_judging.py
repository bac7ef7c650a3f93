import csv

import pytest
from fastapi.testclient import TestClient

import ulimi
from ulimi import UlimiError, server, text


def judging(folder, votes, models=("strong", "weak")):
    app = server.create_app(
        [folder / name for name in models], judge=folder / "test.eng", votes=votes, threads=1
    )
    return TestClient(app, base_url="http://localhost")


def vote_for(client, translator, judge, count=100):
    """Prefer `translator`'s output, wherever it is shown."""
    turn, places = client.post("/judge/next", json={"judge": judge}).json(), []
    while turn["item"] and len(places) < count:
        item = turn["item"]
        assert set(item) == {"ticket", "source", "first", "second"}
        places.append("first" if item["first"] == translator.translate(item["source"]) else "second")
        ballot = {"judge": judge, "ticket": item["ticket"], "choice": places[-1]}
        turn = client.post("/judge/vote", json=ballot).json()
        assert client.post("/judge/vote", json=ballot | {"choice": "tie"}).json() == turn
    return places


def test_votes_go_to_the_right_model_whichever_side_it_was_on(folder, tmp_path, differing):
    with judging(folder, tmp_path / "votes.csv") as client:
        places = [
            place for judge in "abcdef" for place in vote_for(client, ulimi.load(folder / "strong"), judge)
        ]
        tally = client.get("/judge/tally").json()
    assert len(places) == 6 * differing and set(places) == {"first", "second"}
    assert (tally["models"], tally["wins"], tally["judges"]) == (["strong", "weak"], [len(places), 0], 6)
    assert (tally["lines"], tally["identical"]) == (differing, 7 - differing)
    assert tally["p_value"] == pytest.approx(2 / 2**differing)
    assert tally["interval"] == pytest.approx([100 * 0.025 ** (1 / differing), 100])


@pytest.mark.parametrize("damage", [lambda data: data + b'"2027-01-01","half a ro', bytes.rstrip])
def test_votes_are_text_on_the_disk_at_once_and_survive_a_restart(folder, tmp_path, differing, damage):
    votes, weak = tmp_path / "votes.csv", ulimi.load(folder / "weak")
    with judging(folder, votes) as client:
        vote_for(client, weak, "=1+1", count=2)
        stale = client.post("/judge/next", json={"judge": "=1+1"}).json()["item"]["ticket"]
        assert len(text.read_table(votes).rows) == 2
        with pytest.raises(UlimiError, match="Another server"):
            judging(folder, votes)
    votes.write_bytes(damage(votes.read_bytes()))
    with judging(folder, votes) as client:
        assert (
            client.post("/judge/vote", json={"judge": "=1+1", "ticket": stale, "choice": "first"}).status_code
            == 400
        )
        assert len(vote_for(client, weak, "=1+1")) == differing - 2
    with votes.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == differing and {(row["judge"], row["winner"]) for row in rows} == {("'=1+1", "b")}
    assert any(row["source"].startswith("'=1+1 <script>") for row in rows)
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    with pytest.raises(UlimiError, match="other order"):
        judging(folder, votes, ("weak", "strong"))


def test_someone_elses_file_is_never_written_to(folder, tmp_path):
    (tmp_path / "mine.csv").write_text("a,b\n1,2")
    with pytest.raises(UlimiError, match="not a file of votes"):
        judging(folder, tmp_path / "mine.csv")
    assert (tmp_path / "mine.csv").read_text() == "a,b\n1,2"
    with pytest.raises(UlimiError, match="two translators, and 1 were given"):
        judging(folder, tmp_path / "votes.csv", ("strong", "writer"))
