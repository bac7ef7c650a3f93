"""Tiny random models of each family, built from its real configuration and tokenizer classes."""

import json
import random
import unicodedata
from functools import cache

import pytest
import sentencepiece
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

ENGLISH = [
    "water",
    "child",
    "house",
    "road",
    "market",
    "teacher",
    "river",
    "book",
    "farm",
    "rain",
    "king",
    "school",
    "night",
    "food",
]
YORUBA = unicodedata.normalize("NFC", "omi ọmọ ilé ọ̀nà ọjà olùkọ́ odò ìwé oko òjò ọba ẹ̀kọ́ òru oúnjẹ").split()
# What the bases were made from: English, and a language that nothing here needs.
BASE_TEXT = [
    *(f"The {one} and {other}." for one in ENGLISH for other in ENGLISH),
    *(f"вода{one} дорога{other}" for one in "мхйюя" for other in "мхйюя" * 3),
]
BASE_TEXT += ["abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789 </>:"]
BART_SHAPE = {
    "d_model": 32,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_ffn_dim": 64,
    "decoder_ffn_dim": 64,
}
BART_SHAPE |= {
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "scale_embedding": True,
    "init_std": 0.2,
}
T5_SHAPE = {
    "d_model": 32,
    "d_kv": 16,
    "d_ff": 64,
    "num_layers": 1,
    "num_heads": 2,
    "decoder_start_token_id": 0,
}


def made_up_pairs(count, seed=0):
    chance = random.Random(seed)
    rows = (chance.sample(range(len(ENGLISH)), chance.randint(2, 5)) for _ in range(count))
    return [tuple(" ".join(words[row] for row in own) + "." for words in (ENGLISH, YORUBA)) for own in rows]


def _sentencepiece(folder, name, method, size):
    prefix = str(folder / name)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(BASE_TEXT), model_prefix=prefix, model_type=method, vocab_size=size,
        character_coverage=1, hard_vocab_limit=False, minloglevel=2,
    )  # fmt: skip
    model = sentencepiece.SentencePieceProcessor(f"{prefix}.model")
    return [(model.id_to_piece(piece), model.get_score(piece)) for piece in range(3, len(model))]


def _vocabulary_file(folder, pieces):
    numbers = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    (folder / "vocab.json").write_text(json.dumps(numbers))
    return str(folder / "vocab.json")


def _nllb(folder):
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Metaspace()
    controls = ["<s>", "<pad>", "</s>", "<unk>"]
    learner.train_from_iterator(BASE_TEXT, trainers.BpeTrainer(vocab_size=170, special_tokens=controls))
    learned = json.loads(learner.to_str())["model"]
    tokenizer = transformers.NllbTokenizer(learned["vocab"], list(map(tuple, learned["merges"])))
    return tokenizer, transformers.M2M100Config(vocab_size=len(tokenizer) + 2, **BART_SHAPE)


def _m2m(folder):
    pieces = [piece for piece, _ in _sentencepiece(folder, "joint", "bpe", 170)]
    vocabulary = _vocabulary_file(folder, ["<s>", "<pad>", "</s>", "<unk>", *pieces])
    tokenizer = transformers.M2M100Tokenizer(vocabulary, str(folder / "joint.model"))
    return tokenizer, transformers.M2M100Config(vocab_size=len(pieces) + 4 + 108, **BART_SHAPE)


def _marian(folder):
    sides = [_sentencepiece(folder, name, "unigram", size) for name, size in (("from", 110), ("to", 90))]
    pieces = ["</s>", "<unk>", ">>xho<<", ">>zul<<", *(piece for side in sides for piece, _ in side), "<pad>"]
    models = (str(folder / f"{name}.model") for name in ("from", "to"))
    tokenizer = transformers.MarianTokenizer(*models, _vocabulary_file(folder, pieces))
    ids = {
        "pad_token_id": len(tokenizer) - 1,
        "decoder_start_token_id": len(tokenizer) - 1,
        "eos_token_id": 0,
    }
    return tokenizer, transformers.MarianConfig(vocab_size=len(tokenizer), **ids, **BART_SHAPE)


def _t5(folder):
    controls = [(piece, 0.0) for piece in ("<pad>", "</s>", "<unk>")]
    tokenizer = transformers.T5Tokenizer(
        [*controls, *_sentencepiece(folder, "t5", "unigram", 110)], extra_ids=0
    )
    return tokenizer, transformers.T5Config(vocab_size=len(tokenizer) + 5, **T5_SHAPE)


def _byt5(folder):
    shape = T5_SHAPE | {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
    return transformers.ByT5Tokenizer(), transformers.T5Config(vocab_size=384, **shape)


def _xlm_roberta(folder):
    controls = [(piece, 0.0) for piece in ("<s>", "<pad>", "</s>", "<unk>")]
    pieces = [*controls, *_sentencepiece(folder, "xlm", "unigram", 110), ("<mask>", 0.0)]
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    return transformers.XLMRobertaTokenizer(pieces), transformers.XLMRobertaConfig(
        vocab_size=len(pieces), **shape
    )


FAMILIES = {"nllb": _nllb, "m2m": _m2m, "marian": _marian, "t5": _t5, "byt5": _byt5, "xlm-r": _xlm_roberta}


@pytest.fixture(scope="session")
def make_pairs():
    return made_up_pairs


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    @cache
    def make(family):
        folder = tmp_path_factory.mktemp("base") / family
        tokenizer, config = FAMILIES[family](folder.parent)
        torch.manual_seed(0)
        kind = transformers.AutoModelForMaskedLM if family == "xlm-r" else transformers.AutoModelForSeq2SeqLM
        model = kind.from_config(config)
        if family == "byt5":  # As published, its output layer is not its embeddings.
            model.lm_head.weight = torch.nn.Parameter(0.3 * torch.randn_like(model.lm_head.weight))
        if family == "marian":
            model.final_logits_bias.normal_()
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        (folder / "README.md").write_text("---\nlicense: cc-by-nc-4.0\n---\n")
        return folder

    return make


@pytest.fixture(params=["nllb", "m2m", "marian", "t5", "byt5"], scope="session")
def family(request):
    return request.param
