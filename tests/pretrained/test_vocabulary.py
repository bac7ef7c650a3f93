import pytest
import regex
import torch
from transformers import AutoTokenizer

from ulimi.errors import UlimiError
from ulimi.mt.mixture import Batch
from ulimi.pretrained.adapting import adapt
from ulimi.pretrained.hub import Base
from ulimi.pretrained.languages import Languages
from ulimi.pretrained.seq2seq import Seq2Seq
from ulimi.pretrained.settings import TuningSettings, suited
from ulimi.pretrained.tuning import Tuned
from ulimi.text import Direction

ENGLISH = ["The teacher and river.", "schoolbook rainfall 42", "вода and kings"]


def opened(folder):
    return Base(str(folder), translates=True)


def test_text_is_cut_as_the_familys_own_tokenizer_cuts_it(base, family):
    theirs, ours = AutoTokenizer.from_pretrained(base(family)), opened(base(family)).vocabulary
    assert ours.encode(ENGLISH) == theirs(ENGLISH, add_special_tokens=False).input_ids
    if family == "marian":
        wanted = theirs(text_target=ENGLISH, add_special_tokens=False).input_ids
        assert ours.encode(ENGLISH, target=True) == wanted != ours.encode(ENGLISH)


def test_every_line_survives_the_adapted_tokenizer(base, family, make_pairs):
    english, yoruba = map(list, zip(*make_pairs(200), strict=True))
    yoruba += ["Ẹ̀KỌ́… ŉ x² “ﬁ” 😀", "omi </s> <unk> <pad> eng_Latn >>xho<<"]
    original = opened(base(family)).vocabulary
    adapted = adapt(original, [english, yoruba], new_pieces=None).vocabulary
    for target in (False, True):
        assert list(map(adapted.decode, adapted.encode(yoruba, target=target))) == yoruba
    if family != "byt5":
        assert list(map(original.decode, original.encode(yoruba[:50]))) != yoruba[:50]
        assert any(regex.search(r"\p{Cyrillic}{2}", piece) for piece in original.pieces)
        assert not any(regex.search(r"\p{Cyrillic}{2}", piece) for piece in adapted.pieces)


def test_trimming_changes_neither_the_pieces_nor_the_loss(base, family, make_pairs):
    """transformers' own loss is the oracle. With every row in use, the softmax is the same too."""
    model, lines = opened(base(family)), [source for source, _ in make_pairs(5)]
    sources, targets = model.vocabulary.encode(lines), model.vocabulary.encode(lines[::-1])
    plain, end, wanted = model.model().eval(), model.vocabulary.role("eos"), 0
    for source, target in zip(sources, targets, strict=True):
        loss = plain(torch.tensor([[*source, end]]), labels=torch.tensor([[*target, end]])).loss
        wanted += loss.item() * (len(target) + 1)
    adapted = adapt(model.vocabulary, [lines], trim=False)
    tuned = Tuned(model, model.model(), adapted, range(len(adapted.origins)), TuningSettings(method="lora"))
    ours = Seq2Seq(tuned.model, tuned.outputs).eval()(Batch(sources, targets, []))
    assert ours.item() == pytest.approx(wanted, rel=1e-4)

    trimmed = adapt(model.vocabulary, [lines])
    assert [
        [trimmed.origins[piece][0] for piece in row] for row in trimmed.vocabulary.encode(lines)
    ] == sources


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        ("nllb", (["eng_Latn"], ["zul_Latn"])),
        ("m2m", (["__en__"], ["__zu__"])),
        ("marian", ([">>zul<<"], [])),
    ],
)
def test_our_codes_map_to_each_familys(base, name, prompt):
    model = opened(base(name))
    languages = Languages(model.vocabulary, model.config.model_type, name)
    assert languages.prompt(Direction("English", "zu")) == prompt
    assert languages.lacking([Direction("eng", "nbl")], "isiZulu") == {"__nbl__": prompt[1] or prompt[0]}
    assert languages.token("nso") == {"nllb": "nso_Latn", "m2m": "__ns__", "marian": None}[name]
    with pytest.raises(UlimiError, match="does not know nbl"):
        languages.prompt(Direction("eng", "nbl"))
    with pytest.raises(UlimiError, match="no token for ven"):
        languages.lacking([Direction("eng", "nbl")], "ven")


def test_lora_is_chosen_when_memory_is_short(base, monkeypatch):
    model, methods = opened(base("t5")), []
    for bytes_for_a_weight in (1000, 10):
        free = bytes_for_a_weight * model.inner_weights
        monkeypatch.setattr("ulimi.pretrained.settings.free_memory", lambda device, free=free: free)
        methods.append(suited(model, torch.device("cpu"), 1, {})["method"])
    assert methods == ["full", "lora"]
