"""Case marks, slots, chunks and ranking."""

import random

import pytest

from ulimi.mt import casing, ranking, slots
from ulimi.mt.chunks import chunks
from ulimi.mt.codec import Codec


@pytest.mark.parametrize("seed", range(5))
def test_case_marks_lose_nothing(seed):
    chance = random.Random(seed)
    alphabet = [*"aAbBiIıİßẞŉΣσςǅǄ'-.1  ", "Ẹ̀", "ẹ́", "ئ"]
    for _ in range(1000):
        line = "".join(chance.choices(alphabet, k=chance.randint(0, 8)))
        assert casing.unmark(casing.mark(line)) == line


def test_every_case_of_a_word_shares_its_spelling():
    assert casing.mark(" The ANC uThabo") == "\ue000 the\ue001 anc u\ue000thabo"


def test_training_fills_only_what_both_sides_share():
    sources = ["Pay 25 to Thabo.", "Wait 5 days.", "Wait 5 weeks.", "Ask Sarah."]
    targets = ["Khokha u-25 kuThabo.", "Linda izinsuku ezinhlanu.", "Linda amasonto angu-15.", "Buza uSara."]
    carrier, sources, targets = slots.learn(sources, targets, seed=1)
    number, name = slots.SLOT.findall(sources[0])
    assert (sources[0], targets[0]) == (f"Pay {number} to {name}.", f"Khokha u-{number} ku{name}.")
    assert sources[1:] == ["Wait 5 days.", "Wait 5 weeks.", "Ask Sarah."]
    assert (carrier.names, carrier.first_names) == (True, False)
    assert "thabo" not in carrier.known


def test_a_corpus_with_nothing_shared_still_teaches_slots():
    _, sources, targets = slots.learn(["a b c d"] * 200, ["w x y"] * 200, seed=1)
    found = [[sorted(slots.SLOT.findall(line)) for line in side] for side in (sources, targets)]
    assert found[0] == found[1]
    assert sum(map(bool, found[0])) == 10


def test_each_slot_comes_back_exactly_once():
    one, two, three = slots.SLOTS[:3]
    assert slots.restore(f"a {one}{one} b{three}.", {one: "7", two: "Ada"}) == "a 7 b Ada."
    assert slots.restore(f"a {one} b {one}.", {one: "7"}) == "a 7 b."


def test_a_name_does_not_run_into_a_capitalised_word():
    one = slots.SLOTS[0]
    assert slots.restore(f"u{one}Hamba {one}Kahle", {one: "Ada"}) == "uAda Hamba Kahle"
    assert slots.restore(f"{one}G", {one: "5"}) == "5G"
    assert slots.restore(f"{one}nin", {one: "Ada"}) == "Adanin"


@pytest.mark.parametrize("seed", range(5))
def test_chunks_fit_and_lose_nothing(seed):
    chance = random.Random(seed)
    line = "".join(chance.choices(["ọ̀", "b", "C", " ", ", ", ". "], [9, 9, 1, seed, 0.3, 0.1], k=3000))
    parts = list(chunks(line, None, lambda text: len(text) <= 50))
    assert "".join(parts).replace(" ", "") == line.replace(" ", "")
    assert all(0 < len(part) <= 50 and part[0] != "\u0300" for part in parts)


def test_ranking_avoids_loops_lost_slots_and_bare_marks(model):
    codec, slot = Codec.load(model), slots.SLOTS[0]

    def choose(*texts, source="x", contents=None):
        beam = [(ids, -(10.0**rank)) for rank, ids in enumerate(codec.ids([f" {text}" for text in texts]))]
        return ranking.choose(beam, source, contents or {}, codec.spell, 1.0)

    assert choose("omi omi omi", "omi oko") == "omi oko"
    assert choose("oko omi ilé omi ilé omi ilé.") == "oko omi ilé."
    assert choose("omi omi omi", "omi", source="holy, holy, holy") == "omi omi omi"
    assert choose("omi", f"omi {slot}", contents={slot: "7"}) == "omi 7"
    assert choose("\u0300omi \u0301oko") == "omi oko"
