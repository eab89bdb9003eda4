"""Placeholders, folders and repeated content, where test_feed_over_time.py does not reach."""

import preflight

DAILY = 'files: "in/{day:%Y%m%d}*.csv"\n'
COLUMNS = "columns: [{name: id, type: integer}, {name: n, type: integer, max: 9}]\n"
FOLDERS = 'files: "lake/dt={dt:%Y-%m-%d}/"\nenforcement: {quarantine_limit: 100%}\n'


def checks(batch):
    return {finding["check"]: finding["action"] for finding in batch["findings"]}


def values(site, columns="id, n"):
    return site.sql(f"select {columns} from raw.t order by 1, 2")


def test_data_whose_path_does_not_match_needs_the_values(duck):
    duck.contract(DAILY + "on_resend: replace\n" + COLUMNS)
    duck.write({"a.csv": "id,n\n1,1\n"})
    assert "--param day=2026-03-01" in duck.run("load t a.csv", code=2)
    assert "is not one day" in duck.run("load t a.csv --param day=2026-01", code=2)
    duck.run("load t a.csv --param day=2026-01-05")
    preflight.load("t", [{"id": 1, "n": 2}], params={"day": "2026-01-05"}, database=duck.database)
    assert values(duck) == [(1, 2)]


def test_each_region_is_a_delivery_with_a_baseline_of_its_own(duck):
    duck.contract('files: "in/{region}_{month:%Y%m}.csv"\nrow_count: {max_change: 50%}\n' + COLUMNS)
    sizes = {"north": 20, "south": 2}
    duck.write(
        {f"in/{r}_20260{m}.csv": "id,n\n" + f"{m},1\n" * size for r, size in sizes.items() for m in (1, 2, 3, 4)}
    )
    duck.run("load")
    duck.write({"in/south_202605.csv": "id,n\n" + "5,1\n" * 20})
    assert checks(duck.batch("load t in/south_202605.csv")) == {"row_count": "block"}
    duck.run("quarantine replay --accept-shift")
    assert duck.sql("select count(*) from raw.t where id = 5") == [(20,)]


def test_a_weekend_is_compared_with_weekends_once_there_are_three(duck):
    duck.contract(DAILY + "row_count: {max_change: 40%}\n" + COLUMNS)
    days = {day: 2 if day % 7 == 4 else 20 for day in (1, 2, 3, 4, 8, 9, 11, 15, 16, 18, 25)}
    duck.write({f"in/202601{day:02}.csv": "id,n\n" + f"{day},1\n" * size for day, size in days.items()})
    found = {batch["source"][9:11]: checks(batch).get("row_count") for batch in duck.json("load")["batches"]}
    assert [found[day] for day in ("01", "04", "11", "18", "25")] == ["skipped", "warn", "warn", "warn", None]
    duck.write({"in/20260201.csv": "id,n\n" + "32,1\n" * 20})
    assert checks(duck.batch("load t in/20260201.csv")) == {"row_count": "block"}


def test_another_days_content_blocks_under_append_until_it_is_loaded_again(site):
    site.contract(DAILY + COLUMNS)
    site.write({"in/20260105.csv": "id,n\n1,1\n", "in/20260106.csv": "id,n\n1,1\n"})
    assert checks(site.json("load")["batches"][1]) == {"duplicate": "block"}
    site.run("quarantine replay", code=1)
    for _ in range(2):
        site.run("load t in/20260106.csv --again")
    site.run("load")
    assert (values(site), site.statuses()) == ([(1, 1), (1, 1)], {"superseded": 1})


def test_the_same_content_only_warns_where_a_placeholder_fills_a_column(duck):
    duck.contract(DAILY + "columns: [{name: id, type: integer}, {name: day, type: date}]")
    duck.write({"in/20260105.csv": "id\n1\n", "in/20260106.csv": "id\n1\n"})
    assert checks(duck.json("load")["batches"][1]) == {"duplicate": "warn"}
    assert values(duck, "id, day::text") == [(1, "2026-01-05"), (1, "2026-01-06")]


def test_a_stray_copy_warns_once_and_loads_when_a_period_tells_it_apart(duck):
    merged = "write: merge\nprimary_key: [id]\n" + COLUMNS
    duck.contract("files: in/*.csv\n" + merged)
    duck.write({"in/20260105.csv": "id,n\n1,9\n", "in/20260106.csv": "id,n\n1,5\n", "in/20260107.csv": "id,n\n1,9\n"})
    assert "--again" in duck.run("load --fail-on warn", code=1)
    assert "--again" not in duck.run("load --fail-on warn")
    duck.contract(DAILY + merged)
    duck.run("load")
    assert values(duck) == [(1, 9)]


def test_a_merged_table_is_put_in_order_when_its_contract_gains_a_period(site):
    merged = "write: merge\nprimary_key: [id]\n" + COLUMNS
    site.contract("files: in/*.csv\n" + merged)
    site.write({"in/01-01-2026.csv": "id,n\n1,2\n", "in/12-31-2025.csv": "id,n\n1,1\n2,1\n"})
    site.run("load")
    site.contract('files: "in/{day:%m-%d-%Y}.csv"\n' + merged)
    site.run("load")
    assert values(site) == [(1, 2), (2, 1)]


def test_a_period_may_change_its_length(duck):
    duck.contract(DAILY + COLUMNS)
    duck.write({"in/20260105.csv": "id,n\n1,1\n"})
    duck.run("load")
    duck.contract('files: "in/{day:%Y%m}*.csv"\n' + COLUMNS)
    duck.write({"in/20260106.csv": "id,n\n2,2\n"})
    assert [checks(batch) for batch in duck.json("load")["batches"]] == [{}, {"resent": "block"}]


def test_a_late_snapshot_is_recorded_and_a_rollback_stays(site):
    site.contract(DAILY + "write: replace\n" + COLUMNS)
    site.write({"in/20260106.csv": "id,n\n1,6\n"})
    site.run("load")
    site.write({"in/20260105.csv": "id,n\n1,5\n"})
    assert "later snapshot of 2026-01-06" in site.run("load")
    assert "--again" in site.run("load t in/20260105.csv")
    assert values(site) == [(1, 6)]
    site.run("load t in/20260105.csv --again")
    site.run("load")
    assert values(site) == [(1, 5)]


def test_replaces_may_empty_a_batch_and_says_so(duck):
    duck.contract("files: in/*.csv\non_resend: replace\n" + COLUMNS)
    duck.write({"in/a.csv": "id,n\n1,1\n2,2\n"})
    duck.run("load")
    duck.write({"in/a.csv": "id,n\n"})
    assert "--replaces 000001" in duck.run("load", code=1)
    assert "2 rows of the replaced batch left" in duck.run("load t in/a.csv --replaces in/a.csv")
    assert values(duck) == []


def test_a_folders_held_rows_replay_with_their_parts_and_their_period(site):
    contract = FOLDERS + "columns: [{name: id, type: integer}, {name: dt, type: date}, {name: n, type: integerMORE}]"
    site.contract(contract.replace("MORE", ""))
    site.write({"lake/dt=2026-01-05/a.csv": "id,n\n1,1\n", "lake/dt=2026-01-05/b.csv": "m,id\n2,2\n"})
    assert "b.csv" in site.run("load", code=1)
    assert "b.csv" in site.run("quarantine replay", code=1)
    site.contract(contract.replace("MORE", ", aliases: [m]"))
    site.run("quarantine replay")
    assert values(site, "id, n, dt::text") == [(1, 1, "2026-01-05"), (2, 2, "2026-01-05")]


def test_a_folder_that_was_misread_replays_from_its_copy(site):
    site.contract(FOLDERS + "read: {delimiter: ','}\n" + COLUMNS)
    site.write({"lake/dt=2026-01-05/a.csv": "id;n\n1;1\n", "lake/dt=2026-01-05/x/b.csv": "id;n\n2;2\n"})
    site.run("load", code=1)
    (site.root / "lake").rename(site.root / "gone")
    site.contract(FOLDERS + "read: {delimiter: ';'}\n" + COLUMNS)
    site.run("quarantine replay")
    assert values(site) == [(1, 1), (2, 2)]


def test_a_folder_whose_parts_were_loaded_is_known_and_a_correction_replaces_them_all(duck):
    duck.contract("files: lake/*/*.csv\n" + COLUMNS)
    duck.write({"lake/dt=2026-01-05/a.csv": "id,n\n1,1\n", "lake/dt=2026-01-05/b.csv": "id,n\n2,2\n"})
    duck.run("load")
    duck.contract(FOLDERS + COLUMNS)
    assert duck.batch("load")["already_loaded"]
    duck.write({"lake/dt=2026-01-05/c.csv": "id,n\n3,3\n"})
    assert checks(duck.batch("load")) == {"resent": "block"}
    duck.run("load t lake/dt=2026-01-05 --replaces lake/dt=2026-01-05/a.csv")
    assert values(duck) == [(1, 1), (2, 2), (3, 3)]


def test_a_row_may_not_refer_to_a_held_row_or_to_one_that_is_being_replaced(site):
    site.contract("""
        enforcement: {quarantine_limit: 100%}
        columns: [{name: id, type: integer, max: 8}, {name: n, type: integer, references: t.id}]
    """)
    site.write({"a.csv": "id,n\n1,\n9,\n2,9\n3,2\n4,1\n", "b.csv": "id,n\n5,\n6,1\n"})
    site.run("load t a.csv")
    assert values(site) == [(1, None), (4, 1)]
    site.run("load t b.csv --replaces a.csv")
    assert values(site) == [(5, None)]


def test_a_part_of_a_loaded_folder_is_not_added_again(duck):
    duck.contract(COLUMNS)
    duck.write({"out/a.csv": "id,n\n1,1\n", "out/b.csv": "id,n\n2,2\n"})
    duck.run("load t out")
    assert checks(duck.batch("load t out/a.csv")) == {"resent": "block"}


def test_corrections_of_two_batches_may_have_one_name(duck):
    duck.contract("on_resend: replace\n" + COLUMNS)
    duck.write({"a.csv": "id,n\n1,1\n", "b.csv": "id,n\n2,1\n"})
    duck.run("load t a.csv b.csv")
    for name, row in (("a.csv", "1,2"), ("b.csv", "2,2")):
        duck.write({"fix.csv": f"id,n\n{row}\n"})
        duck.run(f"load t fix.csv --replaces {name}")
    assert values(duck) == [(1, 2), (2, 2)]
