import os
import re
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from levelmill.corpus.results import Outcome, Result, results_table
from levelmill.jobs.report import write_report
from levelmill.jobs.report.marks import marked
from levelmill.rules.levels import Level
from levelmill.rules.outcomes import Reason, Status
from support.documents import GARBLED, SIMPLE, SOUND, document_run
from support.runs import plan_run, write_rows

MARKUP = (
    "</p></script><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\"> {{ 7*7 }}"
)
SOURCE = "Engineers from Leeds and Bristol constructed the bridge in 1932."
REWRITES = {
    "sound": "Engineers from Leeds and Bristol built the bridge in 1932.",
    "lossy": "Engineers from Leeds built the bridge in 1932.",
}


def outcome(record):
    if record.id not in REWRITES:
        return Outcome(Status.FAILED, Reason.NUMBER_CHANGED, source_level=Level.C1, rounds=4)
    rewrite = REWRITES[record.id]
    verdict = {"risk": 0.35 if record.id == "lossy" else 0.05, "doubt": rewrite}
    return Outcome(
        Status.ON_TARGET, None, rewrite, Level.B2, Level.A2, 0.9, ("Engineers",), rounds=1, **verdict
    )


def scripted_run(folder, rows, shard_rows=2):
    run, plan = plan_run(folder / "run", write_rows(folder / "in.jsonl", rows), shard_rows=shard_rows)
    for shard in plan.shards:
        run.commit(shard, results_table(Result(r, Level.A2, outcome(r)) for r in run.records(shard)))
    return run


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("install Chromium and ChromeDriver to test the report in a browser")
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    as_root = ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    offline = ["disable-component-update", "host-resolver-rules=MAP * ~NOTFOUND"]
    for flag in (*flags.split(), *offline, *as_root, f"user-data-dir={tmp_path_factory.mktemp('chromium')}"):
        options.add_argument(f"--{flag}")
    with pytest.MonkeyPatch.context() as patch:
        # Given both paths, Selenium never starts its manager, which downloads drivers and sends statistics.
        patch.setenv("SE_OFFLINE", "true")
        patch.setenv("SE_AVOID_STATS", "true")
        with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
            yield opened


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    rows = [{"id": name, "text": SOURCE} for name in REWRITES] + [{"id": '"><b id=x>', "text": MARKUP}]
    run = scripted_run(tmp_path_factory.mktemp("report"), rows)
    run.finish({})
    return Path(write_report(run)).as_uri()


def shown(browser, selector):
    return [found.text for found in browser.find_elements("css selector", selector) if found.is_displayed()]


def test_the_page_shows_the_figures_and_the_doubtful_rows_first(browser, page):
    browser.get(page)
    assert shown(browser, "#statuses li") == ["on_target 2 · 67%", "failed 1 · 33%"]
    charts = {chart.partition("\n")[0]: " ".join(chart.split()) for chart in shown(browser, ".chart")}
    assert "2 levels 100% of 2 3 levels 0% of 1" in charts["Yield by level gap"]
    assert "round 1 67%" in charts["Yield by round"]
    assert "A2 0 before 2 after B2 2 before 0 after" in charts["Levels, aiming at A2"]
    assert shown(browser, "article bdi") == ["lossy", "sound", '"><b id=x>']
    assert shown(browser, "article .doubt q") == [REWRITES["lossy"], REWRITES["sound"]]
    assert shown(browser, "article .fact") == ["Bristol"]
    assert shown(browser, "article .rewrite .changed") == ["built", "built"]
    assert shown(browser, "article .rewrite .hard") == ["Engineers", "Engineers"]


def test_corpus_text_stays_text_and_nothing_is_fetched(browser, page):
    browser.get(page)
    assert MARKUP in shown(browser, "article .source")
    assert (browser.title, shown(browser, "img, #x")) == ("run · levelmill", [])
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.get_log("browser") == []


def test_search_and_the_status_filter(browser, page):
    browser.get(page)
    browser.find_element("id", "search").send_keys("leeds LOSSY")
    assert (shown(browser, "article bdi"), shown(browser, "#shown")) == (["lossy"], ["1 of 3 shown"])
    browser.get(page)
    browser.find_element("xpath", "//option[.='failed']").click()
    assert shown(browser, "article .status") == ["failed"]


def test_the_page_is_small_for_many_rows_and_for_long_ones(tmp_path):
    rows = [{"id": "x" * 10**6, "text": "word " * 10**5}] * 3 + [{"id": "sound", "text": SOURCE}] * 5000
    page = Path(write_report(scripted_run(tmp_path, rows, shard_rows=1000))).read_text()
    assert len(page) < 100_000
    assert all(said in page for said in ("5,003", "not finished", "more characters"))


def test_a_document_is_shown_by_its_parts(tmp_path):
    page = Path(write_report(document_run(tmp_path, {"a.md": f"# A\n\n{GARBLED}\n\n{SOUND}"}))).read_text()
    assert page.index("part 2 of 2") < page.index("Most in doubt: <q>The group") < page.index("part 1 of 2")


def test_the_riskiest_of_many_rows_is_shown_first(tmp_path):
    rows = [{"id": "lossy" if n == 700 else "sound", "text": SOURCE} for n in range(1000)]
    page = Path(write_report(scripted_run(tmp_path, rows, shard_rows=500))).read_text()
    assert re.findall(r"risk (0\.\d\d)", page)[:2] == ["0.35", "0.05"]


def test_the_headline_counts_rewritten_rows_apart_from_untouched_ones(tmp_path):
    rows = ["The Committee and Its Bicycles", SOUND, GARBLED, *[SIMPLE] * 7]
    page = Path(write_report(document_run(tmp_path, {"a.txt": "\n\n".join(rows)}))).read_text()
    assert [" ".join(pair) for pair in re.findall(r"<strong>(.*)</strong> <span.*>(.*)</span>", page)][
        :5
    ] == [
        "10 rows",
        "1 rewritten to the level",
        "50% of the 2 attempted",
        "7 already simple",
        "1 skipped as titles or code",
    ]


def test_a_pairs_run_shows_its_funnel(tmp_path):
    run, plan = plan_run(tmp_path / "run", write_rows(tmp_path / "in.jsonl", [{"text": "Бір сөйлем."}]))
    run.commit(plan.shards[0], pa.table({"original": ["Бір сөйлем."], "status": ["mined"]}))
    run.finish({"funnel": {"sentences": 1234, "mined": 1}})
    page = Path(write_report(run)).read_text()
    assert all(said in page for said in ("Mining funnel", "1,234", "Бір сөйлем."))


def test_marks_keep_every_character():
    source, rewrite = "It cost £1,200 – far  too much!\nReally.", "It cost £1,200. That's too much!"
    assert ["".join(span.text for span in side) for side in marked(source, rewrite, (), ())] == [
        source,
        rewrite,
    ]
