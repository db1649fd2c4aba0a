"""Measures the local judge afresh, and puts the result in the bundled framework.

Run `python -m tools.ship_validations` after any change to the screen, the rubric or the sets.
"""

import asyncio
import os
from tempfile import TemporaryDirectory

from aia_safety._audit.settings import read_settings
from aia_safety._validate.run import ValidationRun
from aia_shared.framework import framework_folder
from aia_shared.validation.labelled import Kind
from aia_shared.validation.saved import FOLDER, write_whole

KINDS: tuple[Kind, ...] = ("gate", "behaviors")


def main() -> None:
    with TemporaryDirectory() as scratch:
        # A copy in the developer's own folder would hide the shipped one.
        os.environ["AIA_HOME"] = scratch
        settings = read_settings({"judge": "local", "out": scratch})
        for kind in KINDS:
            result = asyncio.run(ValidationRun(kind, settings, runs=3).to_end())
            if result.validation is None:
                raise SystemExit(result.problem)
            path = framework_folder(settings.framework) / FOLDER / f"local-{kind}.json"
            write_whole(path, result.validation.model_dump_json(indent=1))
            print(f"{path.name}: {result.summary}")


if __name__ == "__main__":
    main()
