import html
import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import preflight
from preflight.findings import Finding
from preflight.reports.site import charts, findings
from tests.support.browser import browse

CONTRACT = """
    description: Sales of the day.
    primary_key: [id]
    columns:
      - {name: id, type: integer}
      - {name: amount, type: integer, unit: paise, min: {value: 1, tolerance: 1%}}
      - {name: email, type: text, pattern: ".+@.+", deprecated: {remove_after: 2999-01-01}}
      - {name: day, type: date}
    rules: [{name: even, expect: amount % 2 = 0}]
    freshness: {column: day, max_age: 2d}
    consumers: [{name: revenue_dashboard, owner: finance, columns: [email]}]
"""
NOW = "--now 2026-01-02T12:00"
HOSTILE = "<img src=x onerror=alert(1)></title><script>{{7*7}}</script>"


def sales(first, amount=15000, odd=(), header="id,amount,email,day"):
    emails = [*odd, *["a@b"] * (40 - len(odd))]
    return "\n".join([header, *(f"{first + n},{amount},{email},2026-01-02" for n, email in enumerate(emails))])


def page(name="t-v1.html"):
    return Path("preflight-report", name).read_text(encoding="utf-8")


def words(name="t-v1.html"):
    return " ".join(html.unescape(re.sub(r"(?s)<style>.*</style>|<[^>]+>", " ", page(name))).split())


def offered(purpose):
    return html.unescape(re.search(f"<small>{purpose}</small><pre>preflight (.*)</pre>", page())[1])


def load(project, *batches):
    project.write({f"{number}.csv": batch for number, batch in enumerate(batches)})
    project.run(f"load t {' '.join(f'{n}.csv' for n in range(len(batches)))} --database w.duckdb {NOW}")
    assert project.run(f"report --database w.duckdb {NOW}").code == 0


def test_contracts_alone_make_a_readable_site(project):
    project.contract(CONTRACT)
    assert preflight.report() == project.root / "preflight-report" / "index.html"
    assert "There is no warehouse" in words("index.html")
    for said in (
        "integer in paise at least 1 paise (tolerates 1%)",
        "Deprecated; to be removed after 2999-01-01.",
        "even amount % 2 = 0",
        "the newest day is at most 2d old",
        "revenue_dashboard finance email (deprecated)",
    ):
        assert said in words()


def test_history_shows_verdict_freshness_held_rows_and_levels(site):
    site.contract(CONTRACT)
    site.write({"a.csv": sales(0), "b.csv": sales(100, amount=150, odd=["nobody"])})
    site.run(f"load t a.csv b.csv {NOW}")
    site.run(f"report {NOW}")
    assert "a-team 1.0.0 quarantine 12h ago newest day, limit 2d 1" in words("index.html")
    assert "b.csv: 39 accepted, 1 held" in words()
    assert re.findall(r'<circle class="(\w+)"[^>]*><title>(.*?)<', page()) == [
        ("accepted", "a.csv: 15,000 paise"),
        ("flagged", "b.csv: 150 paise"),
    ]
    assert "s3cret" not in page()
    site.run("report --now 2026-01-09")
    assert "Stale: 7d ago" in words("index.html")


@pytest.mark.parametrize("terms", ["unit: paise", "max_shift: 5x"])
def test_the_command_that_it_offers_accepts_a_new_level(project, terms):
    project.contract(CONTRACT.replace("unit: paise", terms))
    load(project, sales(0), sales(100, amount=150))
    assert project.run(offered("Accept")).code == 0
    project.write({"next.csv": sales(200, amount=160)})
    assert project.json(f"load t next.csv --database w.duckdb {NOW}")["verdict"] == "pass"


def test_the_commands_that_it_offers_fix_a_rename(project):
    project.contract(CONTRACT)
    load(project, sales(0, header="id,total_amount,email,day"))
    assert "40 held now" in words()
    assert [project.run(offered(purpose)).code for purpose in ("Look", "Update", "Release")] == [0, 0, 0]
    project.run("report --database w.duckdb")
    assert "40 of 40 rows accepted" in words()
    assert "quarantine replay" not in words()


@pytest.mark.parametrize(
    "batch",
    [
        sales(0, odd=["private-word"]),
        "1,2,private-word,2026-01-02\n3,4,x,2026-01-02\n",
        '{"error": "private-word is not allowed"}\n{',
    ],
    ids=["a broken rule", "no header", "not CSV"],
)
def test_raw_values_appear_only_when_asked_for(project, batch):
    project.contract(CONTRACT)
    load(project, batch)
    assert "private-word" not in page() + page("index.html")
    project.run("report --database w.duckdb --show-values")
    assert "private-word" in page()


def test_the_median_of_a_few_rows_is_a_raw_value(project):
    project.contract(CONTRACT)
    load(project, "id,amount,email,day\n1,778,a@b,2026-01-02\n")
    assert "778 paise" not in page()


def test_pages_of_an_earlier_site_go_and_other_files_stay(project):
    project.contract(CONTRACT)
    project.write({"preflight-report/notes.html": "mine"})
    project.run("report")
    project.contract(CONTRACT, version="2.0.0")
    project.run("report")
    assert {path.name for path in Path("preflight-report").iterdir()} == {"index.html", "notes.html", "t-v2.html"}


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--output site", "index.html was not written by preflight"),
        ("--output site/index.html", "is a file"),
        ("--database gone.duckdb", "gone.duckdb"),
    ],
)
def test_it_refuses_and_changes_nothing(project, options, says):
    project.contract(CONTRACT)
    project.write({"site/index.html": "mine"})
    result = project.run(f"report {options}")
    assert (result.code, says in result.out) == (2, True)
    assert [path.read_text() for path in project.root.rglob("*.html")] == ["mine"]


@given(st.lists(st.floats(5e-324, 1.7e308), min_size=1, max_size=5))
def test_every_median_is_drawn_inside_its_chart(medians):
    chart = charts.median_chart("amount", None, [("a.csv", median, False) for median in medians])
    assert all(charts.TOP - 0.01 <= mark.y <= charts.BOTTOM + 0.01 for mark in (*chart.dots, *chart.ticks))


PROBE = """<body><iframe src="index.html" width=1200></iframe><iframe src="t-v1.html" width=1200></iframe>
<iframe src="index.html" width=380></iframe><iframe src="t-v1.html" width=380></iframe>
<script>onload = () => { document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(f => {
  const page = f.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  return {
    overflows: page.documentElement.scrollWidth > f.contentWindow.innerWidth,
    styled: f.contentWindow.getComputedStyle(all(".card")[0]).borderTopWidth == "1px",
    foreign: all("script, img, link, [src], [onerror]").length,
    links: all("a").map(a => a.getAttribute("href")),
    marks: all("rect, circle").filter(mark => mark.getBoundingClientRect().height > 0).length,
    text: page.body.innerText,
  }})) }</script>"""


@pytest.mark.browser
def test_in_a_browser_pages_fit_draw_their_charts_and_keep_text_as_text(project):
    hostile = CONTRACT.replace("Sales of the day.", json.dumps(HOSTILE))
    project.contract(hostile.replace("owner: finance", "url: 'javascript:alert(1)'"))
    load(project, sales(0), sales(100, amount=150, odd=[HOSTILE]))
    project.run("report --database w.duckdb --show-values")
    project.write({"preflight-report/probe.html": PROBE})
    document = browse(project.root / "preflight-report" / "probe.html")
    seen = json.loads(html.unescape(re.search(r"(?s)<body>(.*)</body>", document)[1]))
    assert [(each["overflows"], each["styled"], each["foreign"]) for each in seen] == [(False, True, 0)] * 4
    assert [each["marks"] for each in seen] == [0, 5, 0, 5]
    assert {link for each in seen for link in each["links"]} == {"index.html", "t-v1.html"}
    assert [each["text"].count(HOSTILE) for each in seen] == [1, 2, 1, 2]


@pytest.mark.parametrize(("check", "is_shown"), [("reconcile", True), ("quality", False)])
def test_why_a_rule_was_skipped_is_shown_unless_a_query_may_have_quoted_a_value(check, is_shown):
    finding = Finding(check, "total", "skipped", "total did not run: the reason")
    assert ("the reason" in findings.shown(None, finding, show_values=False).message) == is_shown


def test_no_control_character_reaches_a_page(project):
    project.contract('description: "a\\e[2Jb\\u202ec"\ncolumns: [{name: id, type: integer}]')
    assert project.run("report").code == 0
    assert r"a\x1b[2Jb\u202ec" in page()


def test_the_calendar_and_the_incidents_of_each_owner(site):
    schedule = "delivery: {due: 0 6 * * *, lag: 1d, except: [2026-01-04]}"
    site.contract(f"files: in/{{day:%Y%m%d}}.csv\n{schedule}\ncolumns: [{{name: id, type: integer}}]")
    site.write({"in/20260101.csv": "id\n1\n", "in/20260102.csv": "id\n2\n", "in/20260105.csv": "other\n5\n"})
    site.run("load --now 2026-01-03T05:00", code=1)
    site.run("report --now 2026-01-06T07:00")
    days = re.findall(r'<span class="([\w-]+)" title="2026-01-0|<span class="(blocked)" title=', page())
    assert ["".join(day) for day in days] == ["late", "on-time", "missing", "none", "blocked"]
    assert "1 day missing" in words("index.html")
    assert "Came late Incidents a-team t 3 1 0 1 2" in words("index.html")
