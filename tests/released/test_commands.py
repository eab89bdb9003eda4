"""Every command is run with every flag, and ends with its documented code."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import pytest

ROOT = "--project-dir ."
NOW = "--now 2026-01-22T03:00:00Z"
RUN = f"--enforce warn --enforce quarantine_limit=100% --param least=1 {NOW} --baseline in/pass.csv --baseline warn.csv"
RUN += " --threads 1 --memory-limit 1GB"
WHERE = f"t --batch quarantine.csv --row 2 --row 1 {ROOT}"
WAREHOUSES = ["--database w.duckdb", "--target dev --profiles-dir ."]
FORMATS = ["text", "json", "junit", "github", "markdown"]


def assert_exits(project, code, command):
    result = project.run(command)
    assert result.code == code, f"{command}\n{result.out}"
    return result


def assert_writes(project, command, name="out.jsonl"):
    for flag in ("--output", "-o"):
        Path(name).unlink(missing_ok=True)
        assert_exits(project, 0, f"{command} {flag} {name}")
        assert Path(name).stat().st_size, command


def add_parameter():
    with Path("contracts/t.yml").open("a") as contract:
        contract.write("params: {least: integer}\nrules: [{name: enough, expect: amount >= $least}]\n")


@pytest.mark.parametrize("warehouse", WAREHOUSES)
def test_the_flags_of_commands_with_a_warehouse(shop, warehouse):
    add_parameter()
    assert_exits(shop, 0, f"load t quarantine.csv warn.csv --param least=1 {warehouse}")
    for command in (
        f"check t quarantine.csv {RUN} --fail-on block --accepted good.csv --held bad.csv --format json {ROOT}",
        f"load t in/pass.csv {RUN} --fail-on block --replaces warn.csv --accept-shift --format json {ROOT}",
        f"quarantine list {WHERE} --status held {NOW} --format json",
        f"quarantine show {WHERE} --status held {NOW} --format json --limit 1",
        f"quarantine export {WHERE} --status held",
        f"quarantine replay {WHERE} {RUN} --fail-on block --accept-shift --format json",
        f"quarantine discard {WHERE} --purge --status released --format json",
        f"infer raw.t --dataset u --owner a-team {ROOT}",
    ):
        assert_writes(shop, f"{command} {warehouse}")
    for flag, folder in (("--output", "site"), ("-o", "pages")):
        assert_exits(shop, 0, f"report {flag} {folder} --show-values {NOW} {ROOT} {warehouse}")
        assert Path(folder, "index.html").exists()


def test_the_flags_of_the_other_commands(shop):
    assert_exits(shop, 0, f"infer warn.csv --update t {ROOT}")
    add_parameter()
    shop.write({"log.sql": "select id from raw.t", "manifest.json": '{"metadata": {}, "nodes": {}}'})
    identity = ["-c", "user.name=tests", "-c", "user.email=tests@shop.example", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "contracts"], [*identity, "commit", "-m", "Add t"]):
        subprocess.run(["git", *arguments], check=True, capture_output=True)
    evidence = "--manifest manifest.json --query-log log.sql --query-log log.sql"
    for command in (
        f"lint t contracts/t.yml --fail-on warn {NOW} --format json",
        f"diff contracts contracts {evidence} {NOW} --format json",
        "diff --against HEAD",
        "diff t --against HEAD",
        f"impact t.amount {evidence} --format json",
        f"backtest t warn.csv quarantine.csv {RUN} --format json",
        "export t --to odcs",
        "export t --to pydantic",
    ):
        assert_writes(shop, f"{command} {ROOT}")
    assert_exits(shop, 0, "init warn.csv --owner a-team --project-dir new")
    assert Path("new/contracts/warn.yml").exists()


@pytest.mark.parametrize(
    ("command", "formats"),
    [
        *((command, FORMATS) for command in ("check", "load", "quarantine replay", "lint", "diff contracts contracts")),
        *((f"quarantine {command}", FORMATS[:2]) for command in ("list", "show", "discard")),
        *((command, FORMATS[:2]) for command in ("impact t", "backtest t")),
    ],
)
def test_formats(shop, command, formats):
    if command.startswith("quarantine"):
        assert_exits(shop, 0, "load t quarantine.csv")
    printed = {name: assert_exits(shop, 0, f"{command} --format {name}").stdout for name in formats}
    assert json.loads(printed["json"])["report_version"] == 1
    assert "junit" not in printed or ElementTree.fromstring(printed["junit"]).tag == "testsuites"


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_output_files(shop, suffix):
    assert_exits(shop, 0, f"check t quarantine.csv --accepted good.{suffix} --held bad.{suffix}")
    assert duckdb.sql(f"select id, amount from 'good.{suffix}'").fetchall() == [(3, 30)]
    held = duckdb.sql(f"select source, row_number, reasons::text, record::text from 'bad.{suffix}'").fetchall()
    ((source, row_number, reasons, record),) = held
    assert (source, row_number) == ("quarantine.csv", 2) and "max:amount" in reasons and "900" in record


@pytest.mark.parametrize(
    ("command", "codes"),
    [
        ("check", [0, 0, 1, 1]),
        ("check --fail-on warn", [0, 1, 1, 1]),
        ("check --fail-on block", [0, 0, 0, 1]),
        ("check --accepted good.csv", [0, 0, 0, 1]),
        ("load", [0, 0, 0, 1]),
        ("load --fail-on quarantine", [0, 0, 1, 1]),
        ("backtest", [0, 0, 0, 0]),
    ],
)
def test_the_exit_code_of_each_verdict(shop, command, codes):
    files = ["in/pass.csv", "warn.csv", "quarantine.csv", "block.csv"]
    assert [shop.run(f"{command} t {file}").code for file in files] == codes


def test_the_other_exit_codes(shop):
    shop.write({"new.yml": Path("contracts/t.yml").read_text().replace("500", "400"), "bad.yml": "dataset: ["})
    shop.write({"damaged.parquet": "PAR1", "in/block.csv": "id\n6\n"})
    for code, command in [
        (1, "load"),
        (0, "load"),  # a known batch that a pattern finds
        (1, "load t in/block.csv"),
        (1, "quarantine replay"),
        (1, "check t damaged.parquet"),
        (1, "diff contracts/t.yml new.yml"),
        (1, f"compile --check {ROOT}"),
        (0, f"compile {ROOT}"),
        (0, "compile --check"),
        (2, "diff contracts/t.yml bad.yml"),
        (2, "lint bad.yml"),
        (2, "check t gone.csv"),
        (2, "check unknown"),
        (2, "check --no-such-flag"),
        (2, "no-such-command"),
    ]:
        assert_exits(shop, code, command)


@pytest.mark.parametrize(
    "program",
    [[sys.executable, "-m", "preflight"], [Path(sys.executable).with_name("preflight")]],
    ids=["-m", "script"],
)
def test_the_program_with_no_command_checks_every_contract(shop, program):
    shop.write({"in/quarantine.csv": Path("quarantine.csv").read_text()})
    done = subprocess.run([*program, "--format", "json"], capture_output=True, text=True)
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (1, "quarantine")


def test_ctrl_c_exits_130(shop):
    def default_interrupt():  # a shell that runs the tests in the background has it ignored
        signal.signal(signal.SIGINT, signal.default_int_handler)

    os.mkfifo("pipe")
    command = [sys.executable, "-m", "preflight", "check", "t", "pipe"]
    # Opening the pipe waits until the command is reading it.
    with subprocess.Popen(command, preexec_fn=default_interrupt) as process, open("pipe", "w"):
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130


@pytest.mark.parametrize("flag", ["--version", "--help", "-h", "quarantine list -h"])
def test_help_and_version(project, flag):
    assert "preflight" in assert_exits(project, 0, flag).stdout
