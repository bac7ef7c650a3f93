"""Reports on outputs of known quality, read as a spreadsheet and a browser read them."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from ulimi import store, text
from ulimi.experiments import report
from ulimi.experiments.results import Result, System
from ulimi.mt import metrics
from ulimi.stats import Estimate

MARKUP = "<script>document.title = 'ran'</script> <b>Ẹ̀kọ́</b> & ọ̀rọ̀"
FORMULA = "=1+1"
NAME = "_Ẹ̀kọ́ <i>$x$"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")

# Opens the report in a frame, where its own policy holds, and writes down what the browser made of it.
PROBE = """<meta charset="utf-8"><pre></pre>
<iframe width="1100" src="report.html" onload="probe(this)"></iframe>
<script>function probe(frame) {
  const page = frame.contentDocument, all = query => [...page.querySelectorAll(query)];
  const left = (cell, at) => {
    const range = page.createRange();
    range.setStart(cell.firstChild, at); range.setEnd(cell.firstChild, at + 1);
    return range.getBoundingClientRect().left;
  };
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    injected: all("script, b, bdi i").length,
    charts: all("img").map(image => image.naturalWidth > 0),
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    cells: all("td.text").map(cell => ({text: cell.textContent, lang: cell.lang,
      leftwards: left(cell, cell.textContent.length - 1) < left(cell, 0)})),
  });
}</script>"""


def result(sources, references, outputs, name):
    scores = metrics.score_lines(outputs, [references])
    log = [
        {
            "step": step,
            "epoch": step / 10,
            "seconds": step,
            "loss": 9 / step,
            "dev": {"chrf": scores.chrf * part},
        }
        for step, part in ((10, 0.5), (20, 0.8), (30, 1), (30, 0.9))
    ]
    return Result(
        kind="translator",
        model=name,
        scores={
            "chrf": Estimate(scores.chrf, scores.chrf_interval),
            "bleu": Estimate(scores.bleu, scores.bleu_interval),
        },
        signatures={"chrf": scores.chrf_signature, "bleu": scores.bleu_signature},
        baseline="copying the source",
        baseline_scores={"chrf": 1.5, "bleu": 0.5},
        seen=0,
        unseen_scores={},
        languages=("yor", "uig"),
        sources=sources,
        references=[references],
        outputs=outputs,
        line_scores=metrics.line_chrf(outputs, [references]),
        log=log,
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write_pairs):
    """A system keeps `words` of each reference's words, or one more with seed 2, and spoils line 1."""
    out = tmp_path_factory.mktemp("report")
    pairs = text.read_pairs(write_pairs(tmp_path_factory.mktemp("text") / "test", ("yor", "uig"), 30))
    sources, systems = [MARKUP, *pairs.source[1:]], []
    for words, seed in ((4, 1), (4, 2), (2, 1), (2, 2)):
        outputs = [FORMULA, *(" ".join(line.split()[: words + seed - 1]) for line in pairs.target[1:])]
        scored = result(sources, pairs.target, outputs, f"{words}-{seed}")
        systems.append(System("model", "test", scored, {"words": words, "seed": seed}))
    systems.append(System(NAME, "test", systems[0].result.model_copy(update={"model": "same"})))
    with store.build(out, kind="comparison", request={}) as job:
        report.write(job, out, report.Heading("Ẹ̀kọ́ </title> ئۇيغۇرچە"), systems)
    return out


def test_each_system_is_tested_against_the_first(folder, read_csv):
    rows = [row for row in read_csv(folder / "scores.csv") if row["metric"] == "chrf"]
    first, better, worse, _, same, copying = rows
    assert first["p_value"] == "" and worse["against"] == "model: words 4, seed 1"
    assert float(worse["difference"]) == pytest.approx(float(worse["score"]) - float(first["score"]))
    assert float(worse["difference_high"]) < 0 < float(better["difference_low"])
    assert float(worse["p_value"]) < 0.01
    assert (same["difference"], same["p_value"]) == ("0.0", "1.0")
    assert (copying["system"], copying["score"]) == ("copying the source", "1.5")
    mean = read_csv(folder / "means.csv")[0]
    assert (mean["system"], mean["seeds"]) == ("model: words 4", "2")
    assert float(mean["mean"]) == pytest.approx((float(first["score"]) + float(better["score"])) / 2)
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert all(f">{float(row['score']):.2f}<" in page for row in rows)


def test_examples_go_from_best_to_worst(folder, read_csv):
    rows = [row for row in read_csv(folder / "examples.csv") if row["system"] == "model: words 4, seed 2"]
    assert [row["group"] for row in rows] == ["best"] * 4 + ["typical"] * 4 + ["worst"] * 4
    assert (rows[0]["score"], rows[8]["score"], rows[8]["line"]) == ("100.0", "0.0", "1")


def test_a_curve_has_one_point_for_each_check(folder, read_csv):
    rows = [
        row for row in read_csv(folder / "curves.csv") if row["system"] == NAME and row["metric"] == "chrf"
    ]
    assert [row["step"] for row in rows] == ["10", "20", "30"]
    assert html.escape(NAME) in (folder / "figure-3.svg").read_text(encoding="utf-8")


def test_a_formula_stays_text_in_a_spreadsheet(folder, read_csv):
    worst = next(row for row in read_csv(folder / "examples.csv") if row["line"] == "1")
    assert (worst["source"], worst["output"]) == (MARKUP, "'=1+1")


def test_the_page_alone_in_chromium(folder, tmp_path):
    browser = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not browser:
        pytest.skip("Chromium is not on PATH.")
    shutil.copy(folder / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(PROBE, encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    flags += "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    dom = subprocess.check_output(
        [*command, (tmp_path / "probe.html").as_uri()], encoding="utf-8", timeout=120
    )
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))

    assert seen["title"] == "Ẹ̀kọ́ </title> ئۇيغۇرچە"
    assert (seen["injected"], seen["charts"], seen["overflows"]) == (0, [True] * 4, False)
    texts = [cell["text"] for cell in seen["cells"]]
    assert MARKUP in texts and FORMULA in texts
    directions = {(cell["lang"], cell["leftwards"]) for cell in seen["cells"] if cell["text"] != FORMULA}
    assert directions == {("yor", False), ("uig", True)}
