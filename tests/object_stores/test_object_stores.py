"""Every command that reads files, on MinIO and on Azurite."""

import base64
import gzip
import re
import traceback
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

import preflight
from tests.support.object_stores import SECRET, SECRET_VARIABLES, USER, azure_token

LOAD = "load --database w.duckdb"
COLUMNS = "columns: [{name: n, type: integer, min: 0}]\n"
WIDE = "columns: [{name: n, type: integer}, {name: pad, type: text}]\n"


def stored(select="n"):
    with duckdb.connect("w.duckdb") as db:
        if not db.sql("from duckdb_tables() where schema_name = 'raw'").fetchall():
            return []
        return [row[0] for row in db.sql(f"select {select} from raw.t order by all").fetchall()]


def outcomes(report):
    return [(b["source"].rpartition("/")[2], b["verdict"], b.get("already_loaded")) for b in report["batches"]]


def large(n):
    return "n,pad\n" + f"{n},{'x' * 1000}\n" * 8000


def test_a_feed_loads_once_and_known_objects_are_not_downloaded(project, place):
    columns = "columns: [{name: n, type: integer}, {name: region, type: text}, {name: day, type: date}]"
    project.contract(f'files: "{place.url}/{{region}}/t_{{day:%Y%m%d}}*.csv*"\non_resend: replace\n{columns}')
    place.put({"eu/t_20260102.csv": "n\n2\n", "são paulo+%/t_20260101.csv.gz": gzip.compress(b"n\n1\n")})
    place.put({".staging/t_20260101.csv": "n\n9\n", "eu/old/t_20260101.csv": "n\n9\n"})
    assert outcomes(project.json(LOAD)) == [("t_20260101.csv.gz", "pass", False), ("t_20260102.csv", "pass", False)]
    assert stored("concat_ws(' ', n, region, day)") == ["1 são paulo+% 2026-01-01", "2 eu 2026-01-02"]
    assert [known for _, _, known in outcomes(project.json(LOAD))] == [True, True]
    assert project.json(f"load t {place.url}/eu/t_20260102.csv --database w.duckdb")["batches"][0]["already_loaded"]
    assert place.relay.downloads == ["t_20260101.csv.gz", "t_20260102.csv"]

    place.put({"eu/t_20260102.csv": "n\n3\n"})
    assert (project.run(LOAD).code, stored()) == (0, [1, 3])


def test_the_same_bytes_under_a_new_etag_are_downloaded_once_more_and_not_loaded(project, place):
    project.contract(f"files: {place.url}/*.csv\n{COLUMNS}")
    place.put({"a.csv": "n\n1\n"})
    project.run(LOAD)
    before = place.store.head("a.csv")["e_tag"]
    place.store.put("a.csv", b"n\n1\n", use_multipart=True)
    assert place.store.head("a.csv")["e_tag"] != before
    assert [outcomes(project.json(LOAD)) for _ in range(2)] == [[("a.csv", "pass", True)]] * 2
    assert (stored(), place.relay.downloads) == ([1], ["a.csv"] * 2)


def test_an_object_and_its_copy_on_disk_are_one_batch(project, place):
    project.contract(COLUMNS)
    project.write({"a.csv": "n\n1\n"})
    place.put({"a.csv": "n\n1\n"})
    project.run("load t a.csv --database w.duckdb")
    assert "same content as a.csv" in project.run(f"load t {place.url}/a.csv --database w.duckdb").out
    assert stored() == [1]


def test_a_folder_waits_for_its_marker_and_loads_whole(project, place):
    project.contract(f'files: "{place.url}/dt={{dt:%Y-%m-%d}}/"\ndelivery: {{ready: DONE}}\n{COLUMNS}')
    parts = {"part-00000.csv": "n\n1\n", "more/part-00001.csv": "n\n2\n", "_temporary/0.csv": "n\n9\n", "none.csv": ""}
    place.put({f"dt=2026-01-01/{name}": content for name, content in parts.items()} | {"dt=2026-01-011/a.csv": "n\n9"})
    assert project.json(LOAD)["batches"][0]["findings"][0]["check"] == "not_ready"
    place.put({"dt=2026-01-01/DONE": "done"})
    assert [outcomes(project.json(LOAD)) for _ in range(2)] == [[("dt=2026-01-01", "pass", k)] for k in (False, True)]
    assert (stored(), len(place.relay.downloads)) == ([1, 2], 2)

    place.put({"dt=2026-01-01/part-00002.csv": "n\n3\n"})
    assert (project.run(LOAD).code, stored()) == (1, [1, 2])
    folder = f"{place.url}/dt=2026-01-01/"
    first = stored("_batch_id")[0]
    assert (project.run(f"load t {folder} --replaces {first} --database w.duckdb").code, stored()) == (0, [1, 2, 3])


def test_a_folder_that_gains_a_part_while_it_is_read_is_not_stored(project, place):
    project.contract(f"files: {place.url}/*/\n{COLUMNS}")
    place.put({"a/1.csv": "n\n1\n"})
    place.relay.hooks["before_download"] = lambda: place.put({"a/2.csv": "n\n2\n"})
    result = project.run(LOAD)
    assert (result.code, stored()) == (2, []) and "changed while" in result.out
    assert (project.run(LOAD).code, stored()) == (0, [1, 2])


def test_a_listing_of_several_pages_is_read_to_its_end(project, place, monkeypatch):
    monkeypatch.delenv(SECRET_VARIABLES["az"], raising=False)
    monkeypatch.setenv("AZURE_STORAGE_SAS_KEY", azure_token())
    project.contract(f"files: {place.url}/in/*.csv\n{COLUMNS}")
    with ThreadPoolExecutor(8) as pool:
        page = {"s3": 1000, "az": 20}[place.scheme]
        list(pool.map(place.put, ({f"in/m{number}.log": ""} for number in range(page))))
    place.put({"in/a.csv": "n\n1\n", "in/z.csv": "n\n2\n"})
    assert (project.run(LOAD).code, stored(), len(place.relay.listings)) == (0, [1, 2], 2)
    assert project.json(f"check t {place.url}/in/")["batches"][0]["rows"]["total"] == 2


@pytest.mark.parametrize("when", ["before_download", "midway"])
def test_an_object_that_changes_is_left_for_the_next_run(project, place, when):
    project.contract(f"files: {place.url}/*.csv\n{WIDE}")
    place.put({"a.csv": large(1)})
    place.relay.hooks[when] = lambda: place.put({"a.csv": large(2)})
    result = project.run(LOAD)
    assert (result.code, stored()) == (2, []) and "a.csv changed while it was being read" in result.out
    assert (project.run(LOAD).code, stored()) == (0, [2] * 8000)


def test_a_download_that_breaks_off_resumes(project, place):
    project.contract(f"files: {place.url}/*.csv\n{WIDE}")
    place.put({"a.csv": large(1)})
    place.relay.hooks["midway"] = lambda: None
    assert (project.run(LOAD).code, stored(), len(place.relay.downloads)) == (0, [1] * 8000, 2)


def test_a_server_that_goes_away_loses_and_doubles_nothing(project, place):
    project.contract(f"files: {place.url}/*.csv\n{WIDE}")
    place.put({"a.csv": "n,pad\n0,x\n", "b.csv": large(1), "c.csv": "n,pad\n2,x\n"})
    place.relay.hooks["midway"] = place.relay.close
    result = project.run(LOAD)
    assert (result.code, stored()) == (2, [0]) and "b.csv could not be downloaded" in result.out
    result = project.run(LOAD)
    assert result.code == 2 and "could not be listed" in result.out and "No file matches" not in result.out
    place.reconnect()
    assert (project.run(LOAD).code, stored()) == (0, [0, *[1] * 8000, 2])


def test_a_wrong_secret_is_an_error_that_shows_no_secret(project, place, monkeypatch):
    project.contract(f"files: {place.url}/*.csv\n{COLUMNS}")
    project.contract(f"files: a.csv\n{COLUMNS}", dataset="local")
    project.write({"a.csv": "n\n1\n"})
    place.put({"a.csv": "n\n1\n"})
    wrong = base64.b64encode(b"the-wrong-secret").decode()
    monkeypatch.setenv(SECRET_VARIABLES[place.scheme], wrong)
    report = project.json(LOAD)
    assert outcomes(report) == [("a.csv", "pass", False)] and "403" in report["errors"][0]
    with pytest.raises(preflight.PreflightError, match="403") as raised:
        preflight.check("t", f"{place.url}/a.csv")
    assert wrong not in str(report) + "".join(traceback.format_exception(raised.value))
    assert project.run(LOAD).code == 2


def test_a_token_that_rides_in_the_request_is_not_shown(project, place, monkeypatch):
    project.contract(f"files: {place.url}/*.csv\n{COLUMNS}")
    if place.scheme == "az":
        monkeypatch.delenv(SECRET_VARIABLES["az"])
        monkeypatch.setenv("AZURE_STORAGE_SAS_KEY", "sv=2021-08-06&sp=rl&se=2099-01-01&sr=c&sig=hush%2Bhush")
    else:
        monkeypatch.setenv("AWS_SESSION_TOKEN", "hush+hush")
    result = project.run("check")
    assert result.code == 2 and re.search("could not be listed.*40[03]", result.out) and "hush" not in result.out


def test_a_secret_in_a_url_is_refused_and_not_repeated(project, place):
    url = place.url.replace("://", f"://{USER}:a/{SECRET}@")
    project.contract(COLUMNS)
    project.contract(f"files: {url}/*.csv\n{COLUMNS}", dataset="u")
    for command in (f"check t {url}/a.csv", f"check t {place.url}/a.csv?sig={SECRET}", "lint", f"infer {url}/a.csv"):
        result = project.run(command)
        assert result.code == 2 and "has a credential" in result.out and SECRET not in result.out


def test_what_is_not_there(project, place):
    project.contract(f"files: {place.url}/*.csv\n{COLUMNS}")
    assert project.json("check")["batches"][0]["findings"][0]["check"] == "no_files"
    assert "is not there" in project.run(f"check t {place.url}/a.csv").out
    project.contract(f"files: {place.scheme}://absent/a.csv\n{COLUMNS}")
    assert project.run("check").code == 2


def test_a_blocked_object_is_replayed_without_the_store(project, place):
    project.contract(f"files: {place.url}/a.csv\nread: {{format: json}}\n{COLUMNS}")
    place.put({"a.csv": "n\n1\n"})
    assert project.run(LOAD).code == 1
    place.relay.close()
    project.contract(f"files: {place.url}/a.csv\n{COLUMNS}")
    assert (project.run("quarantine replay t --database w.duckdb").code, stored()) == (0, [1])


def test_infer_check_backtest_and_status(project, place):
    place.put({f"in/t_2026010{day}.csv": f"n\n{day}\n" for day in range(1, 6)})
    assert project.run(f"infer {place.url}/in/t_20260101.csv --owner a-team --output contracts/").code == 0
    draft = project.root / "contracts/t.yml"
    assert f"{place.url}/in/t_{{day:%Y%m%d}}*.csv" in draft.read_text()
    assert "(5 rows)" in project.run(f"infer {place.url}/in/").out
    draft.write_text(draft.read_text() + 'delivery: {due: "0 6 * * *"}\n')
    place.put({"in/stray.csv": "n\n1\n", "in/t_20260230.csv": "n\n1\n"})
    report = project.json("check")
    assert [verdict for _, verdict, _ in outcomes(report)] == ["pass"] * 5
    assert [f["subject"] for f in report["findings"]] == [f"{place.url}/in/{n}.csv" for n in ("stray", "t_20260230")]
    assert len(project.json(f"check t {place.url}/in/t_202601*.csv")["batches"]) == 5
    assert len(project.json("backtest t")["batches"]) == 5
    project.run(f"{LOAD} --now 2026-01-05T12:00")
    assert project.run("status --database w.duckdb --now 2026-01-05T12:00").code == 0
    (late,) = project.json("status --database w.duckdb --now 2026-01-06T12:00")["datasets"][0]["findings"]
    assert (late["check"], late["subject"]) == ("late", "2026-01-06")


def test_a_delta_table_is_read_through_its_log(project, place):
    import deltalake
    import pyarrow

    for numbers in ([1, 2], [3]):
        deltalake.write_deltalake("made", pyarrow.table({"n": numbers}), mode="overwrite")
    made = project.root / "made"
    place.put({f"t/{path.relative_to(made)}": path.read_bytes() for path in made.rglob("*.*")})
    assert project.run(f"infer {place.url}/t --owner a-team --output contracts/").code == 0
    assert [outcomes(project.json(LOAD)) for _ in range(2)] == [[("t", "pass", known)] for known in (False, True)]
    assert stored() == [3]
    project.contract(f"files: {place.url}/t/*.parquet\n{COLUMNS}")
    assert "the files of the Delta table t" in project.run(LOAD).out


@pytest.mark.parametrize("running", ["s3"], indirect=True)
def test_an_iceberg_table_is_read_from_its_metadata(project, place):
    import pyarrow
    from pyiceberg.catalog import load_catalog

    settings = {"s3.endpoint": f"http://127.0.0.1:{place.relay.port}", "s3.region": "us-east-1"}
    catalog = load_catalog("made", uri="sqlite:///catalog.db", warehouse=place.url, **settings)
    catalog.create_namespace("shop")
    table = catalog.create_table("shop.t", pyarrow.schema({"n": "int64"}))
    table.append(pyarrow.table({"n": [1, 2]}))
    table.delete("n = 1")
    project.contract(f"write: replace\n{COLUMNS}")
    assert (project.run(f"load t {table.metadata_location} --database w.duckdb").code, stored()) == (0, [2])
