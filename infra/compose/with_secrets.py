"""`with_secrets.py FOLDER COMMAND...` runs the command with each FOLDER/*/AIA_* as a variable.

Compose reads its own variables before any container runs, so it cannot pass on generated ones.
"""

import os
import sys
from pathlib import Path


def main() -> None:
    folder, *command = sys.argv[1:]
    found = {file.name: file.read_text().strip() for file in Path(folder).glob("*/AIA_*")}
    os.execvpe(command[0], command, os.environ | found)


if __name__ == "__main__":
    main()
