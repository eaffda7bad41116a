"""Puts Scoria's installed tree inside the wheel's Python package."""

import os
import platform
import subprocess
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("Scoria's package holds compiled programs, so install it without --editable")
        # `make package` has a tree already, with the licences that passing it on requires.
        tree = os.environ.get("SCORIA_BUILD_TREE")
        if tree is None:
            self.scratch = tempfile.TemporaryDirectory()
            tree = self.scratch.name
            subprocess.run(["make", "all", "install", f"PREFIX={tree}", "DESTDIR="], cwd=self.root, check=True)
        build_data["force_include"][tree] = "scoria"
        build_data.update(pure_python=False, tag=f"py3-none-linux_{platform.machine()}")
