"""Compose's first step: generates each secret that does not exist yet.

Every subfolder is a volume of its own, which only the containers that need it mount.
"""

import argparse
import secrets
from pathlib import Path


def write(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}")
    draft.unlink(missing_ok=True)
    draft.write_text(text)
    # MongoDB, Grafana and the services run as three users. The mounts decide who reads what.
    draft.chmod(0o444)
    draft.replace(path)


def generated(path: Path) -> str:
    if not path.exists():
        write(path, secrets.token_hex(32))
        print(f"Generated {path}.")
    return path.read_text().strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mongo-user", required=True)
    parser.add_argument("--mongo-address", required=True, metavar="HOST:PORT")
    arguments = parser.parse_args()
    folder: Path = arguments.folder
    generated(folder / "grafana" / "password")
    generated(folder / "monitor" / "AIA_MONITOR_KEY")
    generated(folder / "tokens" / "AIA_READ_TOKENS")
    generated(folder / "tokens" / "AIA_WRITE_TOKENS")
    login = f"{arguments.mongo_user}:{generated(folder / 'mongo' / 'password')}"
    url = f"mongodb://{login}@{arguments.mongo_address}/?authSource=admin"
    write(folder / "mongo" / "AIA_MONGO_URL", url)


if __name__ == "__main__":
    main()
