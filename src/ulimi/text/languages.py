"""Language codes and names, and the language that a file's name declares."""

import os
import re
from functools import cache
from pathlib import Path
from unicodedata import normalize

# The ISO 639-3 code, then other codes and names. Any other code works too, but matches only itself.
_ALIASES = """
    afr af afrikaans | aka ak akan | amh am amharic | ara ar arb arabic | aym ay aymara
    aze az azj azeri azerbaijani | bam bm bambara | ben bn bengali | ces cs cze czech | cym cy welsh
    deu de ger german deutsch | ell el greek | eng en english | est et estonian | eus eu basque | ewe ee
    fas fa pes persian farsi | fin fi finnish | fon | fra fr fre french francais | ful ff fula fulfulde
    gle ga irish | grn gn guarani | guj gu gujarati | hau ha hausa | heb he hebrew | hin hi hindi
    hun hu hungarian | ibo ig igbo | ind id indonesian | ita it italian | jpn ja japanese | kaz kk kazakh
    khm km khmer | kik ki kikuyu gikuyu | kin rw kinyarwanda | kir ky kyrgyz | kor ko korean | kur ku kurdish
    lin ln lingala | lug lg luganda ganda | luo dholuo | mar mr marathi | mlg mg malagasy | mon mn mongolian
    mri mi maori | msa ms malay | mya my burmese | nah nahuatl | nbl nr isindebele | nep ne npi nepali
    nld nl dut dutch | nso sepedi pedi northernsotho sesothosaleboa | nya ny chichewa nyanja | orm om oromo
    pcm naija nigerianpidgin | pol pl polish | por pt portuguese portugues | pus ps pashto | que qu quechua
    ron ro romanian | run rn kirundi | rus ru russian | sin si sinhala | sna sn shona chishona | som so somali
    sot st sesotho southernsotho | spa es spanish espanol | ssw ss siswati swati
    swa sw swh swahili kiswahili
    swe sv swedish | tam ta tamil | tat tt tatar | tel te telugu | tgl tl tagalog | tha th thai
    tir ti tigrinya | tsn tn setswana tswana | tso ts xitsonga tsonga | tuk tk turkmen | tur tr turkish turkce
    twi tw | uig ug uyghur uighur | ukr uk ukrainian | urd ur urdu | uzb uz uzn uzbek | ven ve tshivenda venda
    vie vi vietnamese | wol wo wolof | xho xh xhosa isixhosa | yor yo yoruba | zho zh cmn chinese
    zul zu zulu isizulu
"""
_NAMES = {names[0]: names for names in map(str.split, re.split(r"[|\n]", _ALIASES)) if names}
_CODES = {name: code for code, names in _NAMES.items() for name in names}

_TAG = re.compile(r"(?P<code>[a-z]{2,3})(?:[-_](?P<script>[a-z]{4}))?(?:[-_](?P<region>[a-z]{2}|\d{3}))?")
# Short suffixes and column names that say what a file or a column is for.
_NOT_LANGUAGES = """
    all bak bin bpe csv dat det dev doc err gz hyp idx ids in key lc log md mt new nfc nfd old one out pos
    pre raw ref res row rst seg sp spm src sys tab tag tc tex tgt tmp tmx tok trg trn tst tsv two txt uid uri
    url utf val xml
"""
_ROLES = frozenset(_NOT_LANGUAGES.split())


@cache
def _parse(name: str) -> tuple[str, str | None]:
    """The language and, if it is given, the script: `("uig", "arab")` for `ug-Arab-CN`."""
    plain = re.sub("[\u0300-\u036f]", "", normalize("NFD", name.strip().lower()))
    if tag := _TAG.fullmatch(plain):
        return _CODES.get(tag["code"], tag["code"]), tag["script"]
    return _CODES.get(re.sub(r"[\s_-]", "", plain), plain), None


def is_known_language(name: str) -> bool:
    return _parse(name)[0] in _CODES


def is_one_of(language: str | None, *codes: str) -> bool:
    return language is not None and _parse(language)[0] in codes


def same_language(a: str | None, b: str | None) -> bool:
    """Whether two codes or names agree. Regions are ignored; scripts count when both give one."""
    if a is None or b is None:
        return False
    (code_a, script_a), (code_b, script_b) = _parse(a), _parse(b)
    return code_a == code_b and (script_a == script_b or not script_a or not script_b)


def short_code(name: str) -> str:
    """The two-letter code if there is one: `zu` for `isiZulu`, and `ug-Arab` for `uig-Arab`."""
    code, script = _parse(name)
    code = next((one for one in _NAMES.get(code, ()) if len(one) == 2), code)
    return f"{code}-{script.title()}" if script else code


def english_name(name: str) -> str:
    """`Zulu` for `zul`. A code that is not known here is its own name."""
    return next((one.title() for one in _NAMES.get(_parse(name)[0], ()) if len(one) > 3), name)


def language_code(name: str) -> str | None:
    """A code as it is written, the code of a known name (`zul` for `isiZulu`), or else None."""
    if tag := _TAG.fullmatch(name.strip().lower()):
        is_word = tag["code"] in _ROLES or (name.istitle() and not is_known_language(name))
        return None if is_word else name.strip()
    return _parse(name)[0] if is_known_language(name) else None


def given_language(name: str | None) -> str | None:
    """What a user called a language: its code if it has one, and else as it was typed."""
    return name and (language_code(name) or name)


def language_of(path: str | os.PathLike[str]) -> str | None:
    """The language in the file's suffix: `zul` for `train.zul`, `train.zul.gz` and `train.zul.txt`."""
    suffixes = [suffix[1:] for suffix in Path(path).suffixes if suffix.lower() != ".gz"]
    for depth, suffix in enumerate(reversed(suffixes)):
        if suffix.lower() in _ROLES:
            continue
        names_a_pair = re.fullmatch(r"[a-z]{2,3}[-_][a-z]{2}", suffix) and is_known_language(suffix[-2:])
        # Further in, as in `news.big.txt`, a short word is seldom a code.
        if names_a_pair or (depth and not is_known_language(suffix)):
            return None
        return language_code(suffix)
    return None
