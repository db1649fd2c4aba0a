"""Finds or installs the server programs, through Maven and conda-forge, under .cache/."""

import os
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

KAFKA_VERSION = "4.4.0"
CACHE = Path(__file__).resolve().parent.parent / ".cache" / "servers"

_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId><artifactId>kafka</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
"""


class Unavailable(Exception):
    """A server cannot be had on this machine. The message says what would help."""


def kafka_classpath() -> str:
    if not shutil.which("java"):
        raise Unavailable("Kafka needs Java 17 or later, and `java` is not on the PATH.")
    folder = CACHE / f"kafka-{KAFKA_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "libs").is_dir():
            if not shutil.which("mvn"):
                raise Unavailable("Kafka is fetched with Maven, and `mvn` is not on the PATH.")
            (folder / "pom.xml").write_text(_POM)
            copy = ["dependency:copy-dependencies", "-DoutputDirectory=partial"]
            _install("Kafka", ["mvn", "-q", "-B", *copy], folder)
            (folder / "partial").rename(folder / "libs")
    return str(folder / "libs" / "*")


def mongod() -> Path:
    if found := shutil.which("mongod"):
        return Path(found)
    folder = CACHE / "mongodb"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "mongodb.lock"):
        if not (folder / "installed").exists():
            conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
            if conda is None:
                raise Unavailable(
                    "Neither `mongod` nor one of micromamba, mamba and conda is on the PATH."
                )
            shutil.rmtree(folder, ignore_errors=True)
            channel = ["--override-channels", "-c", "conda-forge"]
            _install("MongoDB", [conda, "create", "-y", "-p", str(folder), *channel, "mongodb"])
            (folder / "installed").touch()
    return folder / "bin" / "mongod"


def _install(name: str, command: list[str], folder: Path = CACHE) -> None:
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    if done.returncode:
        said = os.fsdecode(done.stdout)[-1000:]
        raise Unavailable(f"{command[0]} could not install {name}:\n{said}")
