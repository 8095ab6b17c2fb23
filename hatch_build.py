"""Puts the built front end and the migrations into the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Bundle(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # A checkout serves both from where they lie.
            return
        npm = shutil.which("npm")
        if npm is None:
            raise SystemExit("Building REA-Engine needs Node.js 26 and its npm: https://nodejs.org")
        frontend = Path(self.root, "frontend")
        for arguments in (["ci"], ["run", "build"]):
            if subprocess.run([npm, *arguments], cwd=frontend, check=False).returncode:
                raise SystemExit(f"The front end did not build: `npm {' '.join(arguments)}` failed.")
        for folder in ("frontend/dist", "migrations"):
            build_data["force_include"][folder] = f"rea/bundled/{folder}"
