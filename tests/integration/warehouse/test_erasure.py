"""`quarantine erase`, and `keep`."""

import base64
import zlib

PEOPLE = """
files: in/*
enforcement: {quarantine_limit: 100%}
columns:
  - {name: id, type: integer, max: 5}
  - {name: email, type: text, aliases: [mail], pattern: {value: ".*example", action: warn}}
  - {name: note, type: text, may_be_absent: true, max_length: 9}
"""
SENSITIVE = PEOPLE.replace("aliases:", "sensitive: true, aliases:")
MERGED = SENSITIVE + "write: merge\nprimary_key: [id]\n"


def dump(site):
    tables = site.sql("select table_name from information_schema.tables where table_schema = '_preflight'")
    rows = site.contents(*(f"select * from _preflight.{name}" for (name,) in tables))
    copies = [
        zlib.decompress(base64.b64decode(part)) for (part,) in site.sql("select zlib_base64 from _preflight.files")
    ]
    return str([rows, copies])


def test_a_person_leaves_all_of_the_store(site):
    site.contract(PEOPLE)
    site.write(
        {
            "in/a.csv": "id,email\n1,zq@x\n9,zq@x\nzq@x,3\n4,zq@x,x,y\n8,other@x\n",
            "in/b.jsonl": '{"id": 7, "mail": "zq@x"}\n',
            "in/c.csv": "zq name,zq@x\nbob,bob@x\n",
            "in/d.json": '[{"id": 1, "email": "zq@x"',
            "in/e.json": '[{"id": 1, "email": "eve@x"',
        }
    )
    site.run("load", 1)
    site.contract(SENSITIVE)
    said = site.run("quarantine erase t --where email=zq@x", 1)
    assert "4 records" in said and "in/d.json" in said and "raw.t" in said
    assert "in/e.json" not in said and "zq" not in said
    for name in ("in/c.csv", "in/d.json"):
        site.run(f"quarantine discard --batch {name}")
    assert "2 kept files" in site.run("quarantine erase t --where mail=zq@x")
    left = dump(site)
    assert "zq" not in left and all(other in left for other in ("other@x", "bob@x", "eve@x", "erasure"))
    site.run("quarantine replay --batch in/a.csv --enforce broken_rules=warn")
    assert site.sql("select id from raw.t order by 1") == [(1,), (8,)]


def test_values_match_once_converted_and_only_in_their_column(duck):
    duck.contract(PEOPLE)
    duck.write({"in/a.csv": "id,email\n007,a\n8,7\n7,b,x,y\n9,7,x,y\n"})
    duck.run("load")
    assert duck.json("quarantine erase t --where id=7")["records"] == 2
    assert duck.sql("select row_number from _preflight.quarantine order by 1") == [(2,), (4,)]
    assert "Did you mean email?" in duck.run("quarantine erase t --where emial=a", 2)
    assert "needs a column and a value" in duck.run("quarantine erase t --where email=", 2)


def test_every_version_of_a_matching_key_goes(site):
    site.contract(MERGED)
    site.write({"in/1.csv": "id,email\n1,zqold\n2,bobold\n", "in/2.csv": "id,email\n1,zqnew\n2,bobnew\n"})
    site.write({"in/3.csv": "id,email,note\n01,zqheld,far too long a note\n"})
    site.run("load")
    done = site.json("quarantine erase t --where email=zqnew")
    assert (done["records"], done["versions"]) == (1, 1)
    assert "zq" not in dump(site) and "bobold" in dump(site)


def test_history_is_searched_in_every_cell_and_after_merging_has_ended(site):
    site.contract(MERGED)
    site.write({"in/1.csv": "id,email,note\n1,zq@x,\n2,,zq@x\n3,bob,\n", "in/2.csv": "id,email\n1,a\n2,b\n3,c\n"})
    site.run("load")
    site.contract(SENSITIVE)
    assert site.json("quarantine erase t --where email=zq@x")["versions"] == 2
    assert "zq" not in dump(site) and "bob" in dump(site)


def test_keep_deletes_only_what_was_settled_long_ago(site):
    site.contract(PEOPLE + "write: merge\nprimary_key: [id]\n")
    site.write({"contracts/_defaults.yml": "keep: 30d\n", "in/3.json": '[{"email": "zqfile"'})
    site.write({"in/1.csv": "id,email\n1,zqold\n9,zqgone\n7,waiting\n", "in/2.csv": "id,email\n1,new\n8,waiting\n"})
    site.run("load", 1)
    site.run("quarantine discard --batch in/1.csv --row 2")
    site.run("quarantine discard --batch in/3.json")
    site.run("load")
    assert all(value in dump(site) for value in ("zqold", "zqgone", "zqfile"))
    site.run("load --now 2999-01-01")
    assert "zq" not in dump(site) and site.statuses() == {"held": 2}
    assert site.sql("select count(*) from _preflight.batches") == [(3,)]
    site.write({"fix.csv": "id,email\n2,a.example\n"})
    assert "no merge history was kept" in site.run("load t fix.csv --replaces in/2.csv")
