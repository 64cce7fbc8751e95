"""A hook for hatchling, which generates a package's modules when it is built."""

import subprocess
import sys
import tomllib
from collections.abc import Mapping
from pathlib import Path

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.plugin import hookimpl


class GenerateHook(BuildHookInterface[BuilderConfig]):
    """Does what `dialectgen generate` does, with the settings of `[tool.dialectgen]`."""

    PLUGIN_NAME = "dialectgen"

    def initialize(self, version: str, build_data: Mapping[str, list[str]]) -> None:
        command = [sys.executable, "-P", "-m", "dialectgen", "generate"]
        if subprocess.run(command, cwd=self.root, check=False).returncode:
            sys.exit("dialectgen could not generate the package's modules")
        settings = tomllib.loads(
            Path(self.root, "pyproject.toml").read_text("utf-8-sig")
        )
        # An artifact goes into the wheel even if git ignores it.
        output = Path("/", settings["tool"]["dialectgen"]["output"], "*.py")
        build_data["artifacts"].append(output.as_posix())


@hookimpl
def hatch_register_build_hook() -> type[GenerateHook]:
    return GenerateHook
