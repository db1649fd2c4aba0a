"""The source of infra/grafana/dashboards/. `python -m tools.dashboards` writes them."""

import json
from pathlib import Path

from tools.dashboards.pipeline import pipeline
from tools.dashboards.safety import safety

FOLDER = Path(__file__).resolve().parents[2] / "infra" / "grafana" / "dashboards"


def files() -> dict[Path, str]:
    boards = {"pipeline.json": pipeline(), "safety.json": safety()}
    return {
        FOLDER / name: json.dumps(board, indent=2, ensure_ascii=False) + "\n"
        for name, board in boards.items()
    }
