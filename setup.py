"""Puts the dbt package's macros into the wheel. Everything else is in pyproject.toml."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithMacros(build_py):
    def run(self):
        super().run()
        if not self.editable_mode:
            target = Path(self.build_lib, "preflight", "dbt", "macros")
            shutil.rmtree(target, ignore_errors=True)
            shutil.copytree("macros", target)


setup(cmdclass={"build_py": BuildWithMacros})
