"""The gate as a producer meets it: versions, policy, notice, proof and git."""

import subprocess

import pytest

import preflight

ID, AMOUNT, TOTAL = "{name: id, type: int}", "{name: amount, type: int}", "{name: total, type: int}"
NOTICE = "change_policy: {notice_days: 30}"
LEAVING = "{name: amount, type: int, required: true, deprecated: {replaced_by: total, remove_after: 2027-02-15}}"


def text(version, *columns, more=""):
    return f"dataset: t\nversion: {version}\nowner: a-team\ncolumns: [{', '.join((ID, *columns))}]\n{more}\n"


def gate(project, olds, news, now="2027-01-01", options=""):
    """The problems, between two folders that have these contracts."""
    for folder, texts in (("old", olds), ("new", news)):
        (project.root / folder).mkdir(exist_ok=True)
        project.write({f"{folder}/{index}.yml": content for index, content in enumerate(texts)})
    report = project.json(f"diff old new --now {now} {options}")
    problems = [problem for contract in report["contracts"] for problem in contract["problems"]]
    assert (report["errors"], report["verdict"]) == ([], "block" if problems else "pass")
    return problems


@pytest.mark.parametrize(
    ("new", "problems"),
    [
        (text("1.2.3", AMOUNT), []),
        (text("3.0.0", AMOUNT), []),
        (text("1.2.2", AMOUNT), ["1.2.2 must be 1.2.3 or higher"]),
        (text("0.9.0", AMOUNT), ["0.9.0 must be 1.2.3 or higher"]),
        (text("1.2.4", AMOUNT, TOTAL), ["1.2.4 must be 1.3.0 or higher"]),
        (text("1.3.0"), ["1.3.0 must be 2.0.0 or higher"]),
        (text("2.0.0"), []),
    ],
)
def test_the_version_must_rise_enough(project, new, problems):
    assert gate(project, [text("1.2.3", AMOUNT)], [new]) == problems


def test_compatibility_is_held_within_a_major(project):
    policy = "change_policy: {compatibility: backward}"
    old = [text("1.0.0", more=policy)]
    assert "lost by column_added:total" in gate(project, old, [text("1.1.0", TOTAL, more=policy)])[0]
    assert "may_be_absent: true" in project.run("diff old new").out
    assert gate(project, old, [text("1.1.0", "{name: total, type: int, may_be_absent: true}", more=policy)]) == []
    assert gate(project, old, [text("2.0.0", TOTAL, more=policy)]) == []


def test_a_change_cannot_drop_the_policy_that_applies_to_it(project):
    assert gate(project, [text("1.0.0", AMOUNT, more=NOTICE)], [text("2.0.0")]) == [
        "amount is removed without 30 days' notice"
    ]


def test_a_refused_rename_gives_the_steps_and_dates(project):
    gate(project, [text("1.0.0", AMOUNT, more=NOTICE)], [text("2.0.0", TOTAL, more=NOTICE)])
    result = project.run("diff old new --now 2027-01-01")
    assert result.code == 1
    assert "in 1.1.0: keep amount with `deprecated: {replaced_by: total, remove_after: 2027-01-31}`" in result.out
    assert "After 2027-01-31, in 2.0.0: remove amount" in result.out


@pytest.mark.parametrize(("now", "passes"), [("2027-01-16", True), ("2027-01-17", False)])
def test_a_new_removal_date_is_a_notice_period_ahead(project, now, passes):
    old = text("1.0.0", "{name: amount, type: int, required: true}", more=NOTICE)
    assert (gate(project, [old], [text("1.1.0", LEAVING, TOTAL, more=NOTICE)], now) == []) == passes


def test_a_removal_date_can_be_put_off_but_not_brought_forward(project):
    old, new = text("1.1.0", LEAVING, TOTAL, more=NOTICE), text("1.2.0", LEAVING, TOTAL, more=NOTICE)
    assert gate(project, [old], [new.replace("02-15", "02-20")], "2027-02-10") == []
    assert "less than 30 days' notice" in gate(project, [old], [new.replace("02-15", "02-12")], "2027-02-10")[0]


def test_an_announced_removal_covers_the_rules_that_move_to_the_replacement_and_no_other(project):
    rules = "primary_key: [id, {0}]\nrules: [{{name: r, expect: {0} > id}}]\nchange_policy: {{notice_days: 30}}"
    old = [text("1.1.0", LEAVING, TOTAL, more=rules.format("amount"))]
    new = text("2.0.0", "{name: total, type: int, required: true}", more=rules.format("total"))
    assert gate(project, old, [new], "2027-02-15") == ["the notice for amount runs until 2027-02-15"]
    assert gate(project, old, [new], "2027-02-16") == []
    stricter = new.replace("required: true", "min: 1")
    assert gate(project, old, [stricter], "2027-02-16") == ["30 days' notice is due for rule_tightened:total"]


def test_the_steps_pass_under_a_policy_of_backward_compatibility(project):
    policy = "change_policy: {notice_days: 30, compatibility: backward}"
    first = text("1.0.0", "{name: amount, type: int, required: true}", more=policy)
    expanded = text("1.1.0", LEAVING, "{name: total, type: int, may_be_absent: true}", more=policy)
    last = text("2.0.0", "{name: total, type: int, required: true}", more=policy)
    assert gate(project, [first], [last])
    assert "add total beside it, with `may_be_absent: true`" in project.run("diff old new").out
    assert gate(project, [first], [expanded]) == gate(project, [expanded], [last], "2027-02-16") == []


def test_a_new_required_column_is_offered_the_milder_way(project):
    gate(project, [text("1.0.0")], [text("1.1.0", "{name: total, type: int, required: true}")])
    assert "Let total be empty for now" in project.run("diff old new").out


def test_two_majors_side_by_side(project):
    first, second = text("1.0.0", AMOUNT, more=NOTICE), text("2.0.0", more=f"{NOTICE}\ntable: raw.t2")
    leaving = text("1.1.0", AMOUNT, more=NOTICE + "\ndeprecated: {remove_after: 2027-02-15}")
    assert gate(project, [first], [first, second]) == ["t@1 has no remove_after, so its consumers get no notice"]
    assert gate(project, [first], [leaving, second]) == []
    (project.root / "new/1.yml").unlink()
    assert gate(project, [leaving, second], [second], "2027-02-15") == ["t@1 was promised until 2027-02-15"]
    assert gate(project, [leaving, second], [second], "2027-02-16") == []


def test_a_contract_is_not_removed_unannounced(project):
    assert gate(project, [text("1.0.0")], []) == ["t@1 is removed with no notice"]


def test_an_alias_goes_after_its_until(project):
    old = [text("1.0.0", "{name: total, type: int, aliases: [{name: amount, until: 2027-02-15}]}", more=NOTICE)]
    assert "goes without 30 days' notice" in gate(project, old, [text("2.0.0", TOTAL, more=NOTICE)])[0]
    assert gate(project, old, [text("1.0.1", TOTAL, more=NOTICE)], "2027-02-16") == []


def test_the_old_list_of_consumers_says_who_is_hurt(project):
    consumers = "consumers: [{name: x, columns: [amount]}, {name: y, columns: [id]}, z]"
    gate(project, [text("1.0.0", AMOUNT, more=consumers)], [text("2.0.0")])
    assert project.json("diff old new")["contracts"][0]["consumers"] == ["x", "z"]


@pytest.mark.parametrize(
    ("log", "problems"),
    [
        ("select id from raw.t; select amount from other", []),
        ("select id from raw.t where amount > 1", ["amount is still read by 1 logged query"]),
        ("select * from raw.t", ["amount is still read by 1 logged query"]),
        ("select id, sum(amo from raw.t", ["amount may be read by 1 query that could not be followed"]),
    ],
)
def test_a_removal_needs_the_log_to_be_clear(project, log, problems):
    project.write({"log.sql": log})
    assert gate(project, [text("1.0.0", AMOUNT)], [text("2.0.0")], options="--query-log log.sql") == problems


def git(folder, *commands):
    for command in commands:
        identity = ["-c", "user.name=t", "-c", "user.email=t@shop.example", "-c", "commit.gpgsign=false"]
        done = subprocess.run(["git", *identity, *command.split()], cwd=folder, check=True, capture_output=True)
    return done.stdout


@pytest.fixture
def repository(project):
    """A project in a subfolder of its repository."""
    project.write({"shop/contracts/a/t.yml": text("1.0.0", AMOUNT), "shop/contracts/_defaults.yml": "system: shop"})
    git(project.root, "init -q", "add .", "commit -qm one")
    return project


def changes(project, options="--against HEAD --project-dir shop"):
    return [change["change"] for found in project.json(f"diff {options}")["contracts"] for change in found["changes"]]


def test_against_git_a_moved_file_is_no_change_and_an_edited_default_is_one(repository):
    (repository.root / "shop/contracts/a/t.yml").rename(repository.root / "shop/contracts/moved é.yaml")
    assert changes(repository) == []
    repository.write({"shop/contracts/_defaults.yml": "system: shop\nenforcement: {extra_columns: block}"})
    status = git(repository.root, "status --porcelain")
    assert changes(repository) == changes(repository, "shop/contracts --against HEAD") == ["rule_tightened"]
    assert git(repository.root, "status --porcelain") == status


@pytest.mark.parametrize("wanted", ["t", "shop/contracts/moved.yml"])
def test_against_git_one_dataset_or_file_can_be_named(repository, wanted):
    old = repository.root / "shop/contracts/a/t.yml"
    edited = old.read_text() + "\ndescription: New."
    repository.write({"shop/contracts/moved.yml": edited, "shop/contracts/u.yml": edited.replace(": t\n", ": u\n")})
    old.unlink()
    assert changes(repository, f"{wanted} --against HEAD --project-dir shop") == ["description_changed"]


def test_against_git_a_file_needs_no_project(repository):
    repository.write({"lone.yml": text("1.0.0"), "settings.yml": "not: a contract"})
    assert changes(repository, "lone.yml --against HEAD") == ["contract_added"]
    git(repository.root, "add .", "commit -qm two")
    repository.write({"lone.yml": text("1.0.0") + "\ndescription: New."})
    assert changes(repository, "lone.yml --against HEAD") == ["description_changed"]


def test_against_git_a_deleted_folder_removes_its_contracts(repository):
    git(repository.root, "rm -rq shop/contracts")
    (repository.root / "shop").mkdir(exist_ok=True)
    assert changes(repository) == ["contract_removed"]


def test_before_the_first_commit_every_contract_is_new(project):
    project.contract(f"columns: [{ID}]")
    git(project.root, "init -q")
    assert changes(project, "--against HEAD") == ["contract_added"]


def test_against_git_a_link_is_followed(repository):
    (repository.root / "shop/contracts/a/t.yml").rename(repository.root / "t.yml")
    (repository.root / "shop/contracts/t.yml").symlink_to("../../t.yml")
    git(repository.root, "add .", "commit -qm two")
    repository.write({"t.yml": text("1.0.0")})
    assert changes(repository) == ["column_removed"]


def test_a_broken_contract_is_an_error_and_not_a_removal(repository):
    repository.write({"shop/contracts/a/t.yml": text("1.0.0", "{name: amount, type: nit}")})
    result = repository.run("diff --against HEAD --project-dir shop")
    assert result.code == 2 and "contracts/a/t.yml:4" in result.out and "removed" not in result.out


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--against nowhere --project-dir shop", "fetch-depth: 0"),
        ("--against=--all --project-dir shop", "no commit named --all"),
        ("--against HEAD", "no contracts to compare"),
        ("", "Give OLD and NEW"),
        ("shop gone.yml", "gone.yml is not there"),
        ("shop shop --now soon", "--now"),
    ],
)
def test_misuse_exits_2_with_the_remedy(repository, options, said):
    result = repository.run(f"diff {options}")
    assert result.code == 2 and said in result.out


def test_python_gets_a_report_and_raises_on_request(project):
    project.write({"a.yml": text("1.0.0", AMOUNT), "b.yml": text("1.0.0")})
    report = preflight.diff(preflight.read_contract("a.yml"), project.root / "b.yml")
    assert (report.ok, report.verdict) == (False, "block")
    with pytest.raises(preflight.ContractBroken, match="must be 2.0.0"):
        report.raise_for_verdict()
