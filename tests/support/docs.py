"""Runs the examples on a page of the manual, top to bottom, in one folder.

- A fence with `file=PATH` in its first line writes that file.
- In a `console` fence each `$ ` line is run; a backslash continues it, and `cd` and `export` last for the page. The
  lines under it must appear in its output in order, whatever the spacing, and `...` matches anything. A trailing
  `# exit 1` gives the code it must end with, which is otherwise 0.
- A `python` fence is run, in a process of its own.
- Any other fence is only shown.
"""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

FENCE = re.compile(r"^ *(?P<ticks>`{3,})(?P<info>[^`\n]*)\n(?P<body>.*?)^ *(?P=ticks) *$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)")
SECONDS_FOR_A_COMMAND = 600


class Fence(NamedTuple):
    line: int
    language: str
    file: str | None
    body: str


def fences(text):
    for found in FENCE.finditer(text):
        words = found["info"].split()
        file = next((word.removeprefix("file=") for word in words if word.startswith("file=")), None)
        yield Fence(text.count("\n", 0, found.start()) + 1, "".join(words[:1]), file, textwrap.dedent(found["body"]))


def first_missing(shown, output):
    """The first piece of `shown` that does not follow the earlier ones in `output`; None if all do."""
    rest = "".join(output.split())
    for piece in re.split(r"\n|\.\.\.", shown):
        if wanted := "".join(piece.split()):
            _, found, rest = rest.partition(wanted)
            if not found:
                return piece.strip()
    return None


class Terminal:
    """A shell whose folder and variables last from one command to the next."""

    def __init__(self, folder, state):
        self.folder = folder
        self.state = state
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GITHUB_"))}
        self.env = inherited | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "DO_NOT_TRACK": "1",
            "NO_COLOR": "1",
            "GIT_CONFIG_GLOBAL": os.devnull,
            **{f"GIT_{role}_NAME": "docs" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "docs@shop.example" for role in ("AUTHOR", "COMMITTER")},
        }

    def run(self, *arguments):
        done = subprocess.run(
            arguments,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=SECONDS_FOR_A_COMMAND,
        )
        return done.returncode, done.stdout

    def type(self, command):
        result = self.run("bash", "-c", f"trap 'env -0 > \"$0\"' EXIT\n{command}", str(self.state))
        self.env = dict(entry.split("=", 1) for entry in self.state.read_text().split("\0") if entry)
        self.folder = Path(self.env["PWD"])
        return result


def run_page(page, scratch):
    """Raises AssertionError at the first example that does not do what the page says."""
    terminal = Terminal(scratch / "project", scratch / "variables")
    terminal.folder.mkdir()
    for fence in fences(page.read_text(encoding="utf-8")):
        where = f"{page.name}:{fence.line}"
        if fence.file:
            path = terminal.folder / fence.file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(fence.body, encoding="utf-8")
        elif fence.language == "python":
            code, output = terminal.run(sys.executable, "-c", fence.body)
            assert code == 0, f"{where}: the Python example failed:\n{output}"
        elif fence.language == "console":
            assert fence.body.startswith("$ "), f"{where}: a console fence starts with `$ `"
            for found in COMMAND.finditer(fence.body):
                _run_command(terminal, found["command"], found["shown"], where)


def _run_command(terminal, command, shown, where):
    stated = re.search(r"#\s*exit (\d+)\s*$", command)
    code, output = terminal.type(command)
    assert code == (int(stated[1]) if stated else 0), f"{where}: `{command}` exited {code}:\n{output}"
    missing = first_missing(shown, output)
    assert missing is None, f"{where}: `{command}` did not print `{missing}` where the page has it:\n{output}"


def broken_links(page):
    """The page's relative links that lead to no file, or to no heading in it."""
    broken = []
    for link in LINK.findall(re.sub(r"`[^`\n]*`", "", _prose(page))):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in _anchors(target)):
            broken.append(link)
    return broken


def _prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def _anchors(page):
    headings = re.findall(r"^#+ +(.*?) *$", _prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
