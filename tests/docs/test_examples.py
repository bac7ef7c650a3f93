"""Every example in the README and the manual runs, in its page's order, at a tiny budget.

A page speaks of files and models that its reader has. Made-up ones are put there as they are named.
"""

import ast
import itertools
import re
import shlex
import shutil
from functools import wraps
from pathlib import Path

import made_up
import pytest

from ulimi import classify, embed, experiments, lm, mt, server, text

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]

# They need the network, a server that is already running, or this suite itself.
NOT_RUN = re.compile(r"^(pip|curl|make|python benchmarks)\b|^ulimi (data get|demo)|cuda")
FROM_A_HUB = re.compile(r"--base |\bbase=|\b(facebook\w*|google|Helsinki-NLP)/", re.IGNORECASE)
OUTPUTS = {"--out", "--arpa", "--vec", "--morfessor", "--votes", ">"}
# Models that a page may name without training them, and the stored ones that stand in.
TRANSLATORS = ("model", "model-a", "model-b", "eng-zul")
STAND_INS = {"zul": "words", "news-topics": "linear"}


def supply(name, stored_models):
    path = Path(name)
    if not re.fullmatch(r"\w[\w.-]*", name) or path.exists():
        return
    if name in TRANSLATORS:
        mt.train([made_up.write(Path(f"{name}.{language}")) for language in ("eng", "zul")], out=name)
    elif name in STAND_INS:
        shutil.copytree(stored_models / STAND_INS[name], path)
    elif path.suffix == ".arpa":
        lm.export(stored_models / "words", path)
    elif path.suffix == ".vec":
        embed.train(made_up.write(Path("vectors.eng")), out="vectors")
        embed.export("vectors", vec=path)
    elif name == "theirs.txt":
        shutil.copy(stored_models / "morfessor/morfessor.txt", path)
    elif path.stem in ("gold", "few-words"):
        divided = [(word, f"{word[:2]}-{word[2:]}") for word in made_up.words("zul")]
        text.write_table(path, ["word", "surface"], divided)
    elif path.stem in ("pairs", "glossary") and text.is_table(path):
        sides = (made_up.sentences(language, name, 60) for language in ("eng", "zul"))
        text.write_table(path, ["eng", "zul"], zip(*sides, strict=True))
    elif name == "news.tsv":
        text.write_table(path, ["headline", "category"], made_up.rows("yor", name, 60))
    elif text.is_table(path) or text.language_of(path) or path.suffix == ".txt":
        # The example of `corpus split` holds out 1,500 pairs.
        made_up.write(path, 2000 if Path.cwd().name == "corpus" else 120)


@pytest.fixture
def briefly(monkeypatch):
    """Networks are tiny and take two steps, and a server is made but not started."""

    def shortened(train, task):
        @wraps(train)
        def brief(*files, **options):
            # Examples are often alternatives that name the same folder.
            options["overwrite"] = True
            if task == "mt" or options.get("arch") not in (None, "ngram", "linear"):
                tiny = {} if options.get("init") else made_up.TINY[task]
                options |= {"minutes": None, "epochs": None, "steps": 2, "threads": 1}
                options["settings"] = dict(options.get("settings") or {}) | tiny
            return train(*files, **options)

        return brief

    def unstarted(models, *, host=None, port=None, **options):
        return server.create_app(models, **options)

    for package, task in ((mt, "mt"), (lm, "lm"), (classify, "classify")):
        monkeypatch.setattr(package, "train", shortened(package.train, task))
    monkeypatch.setattr(server, "serve", unstarted)


def run_line(line, run_command, stored_models):
    words, stdin = shlex.split(line, comments=True), None
    if words[0] == "echo":
        stdin, words = f"{words[1]}\n", words[3:]
    if words[0] == "torchrun":
        words = words[words.index("-m") + 1 :]
    assert words[0] == "ulimi", line
    if words[1] == "run":  # A shipped recipe downloads its corpora.
        words.append("--dry-run")
    for before, word in itertools.pairwise(words):
        if before not in {*OUTPUTS, "--to", "--from", "--lang"}:
            supply(word, stored_models)
    if words[-2] == ">":
        Path(words[-1]).write_bytes(run_command(*words[1:-2], stdin=stdin).encode())
    else:
        assert run_command(*words[1:], stdin=stdin) or words[1] == "serve", line


def run_python(code, names, stored_models):
    for statement in ast.parse(code).body:
        nodes = list(ast.walk(statement))
        outputs = [node.value for node in nodes if isinstance(node, ast.keyword) and node.arg != "dev"]
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in outputs:
                supply(node.value, stored_models)
        exec(compile(ast.Module([statement], []), "example", "exec"), names)


def run_recipe(code, stored_models):
    Path("recipe.toml").write_text(code, encoding="utf-8")
    for name in re.findall(r'"(.*?)"', code):
        supply(name, stored_models)
    assert experiments.run("recipe.toml", out="planned", dry_run=True).steps


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path, monkeypatch, briefly, run_command, stored_models):
    (tmp_path / page.stem).mkdir()
    monkeypatch.chdir(tmp_path / page.stem)
    monkeypatch.delenv("ULIMI_DATA", raising=False)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    names, not_made = {}, set()
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if FROM_A_HUB.search(code) or not_made & set(code.split()):
            not_made.update(re.findall(r"--out (\S+)", code))
        elif language == "python":
            run_python(code, names, stored_models)
        elif language == "toml":
            run_recipe(code, stored_models)
        else:
            for line in code.replace("\\\n", " ").splitlines():
                if line.partition("#")[0].strip() and not NOT_RUN.search(line):
                    run_line(line, run_command, stored_models)
