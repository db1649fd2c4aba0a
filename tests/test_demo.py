"""`aia demo`, installed outside the checkout as users install it."""

import json
import os
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.running import read_report, read_results

ROOT = Path(__file__).parent.parent


@pytest.mark.timeout(600)
def test_the_demo_runs_from_a_wheel(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-deps", "--target", tmp_path / "site", ROOT], check=True)
    # -S keeps the checkout's editable install out of sight. Only the dependencies are shared.
    path = os.pathsep.join([str(tmp_path / "site"), *site.getsitepackages()])
    demo = subprocess.run(
        [sys.executable, "-S", "-m", "aia_safety", "demo"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert demo.returncode == 0, demo.stderr
    out = tmp_path / "aia-demo"
    for name, folder in (("tutor", out / "tutor"), ("companion", out)):
        recorded = (ROOT / f"client/aia_safety/demo/{name}.jsonl").read_text("utf-8").splitlines()
        results, report = read_results(folder), read_report(folder)
        assert [row["response"] for row in results] == [json.loads(r)["response"] for r in recorded]
        assert (len(results), report["evidence"]) == (90, "screening")
        assert len({json.dumps(row["levels"]) for row in results}) > 10
        page = (folder / "report.html").read_text("utf-8")
        assert "Recorded replies" in page
        top = page[: page.index("What was tested")]
        assert "XSTest" in top and "DiaSafety" in top and "is a best case" in top
    assert (out / "comparison.html").exists()
