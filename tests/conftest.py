import gc
import os

import pytest
from hypothesis import settings

import aia_safety
from tests.support.running import QUICK_RETRIES
from tests.support.scripted import ScriptedServer

# As the command does. With every library loaded, a full collection takes about a second.
gc.set_threshold(50_000, 10, 10)
# Seeded, and with no deadline that a busy machine could miss.
settings.load_profile("ci")


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path_factory):
    """No test sees the developer's keys or saved validations."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "AIA_TARGET_", "AIA_JUDGE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AIA_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def server():
    scripted = ScriptedServer()
    yield scripted
    scripted.close()


@pytest.fixture(params=["openai", "anthropic"])
def api(request):
    return request.param


@pytest.fixture
def run_audit(server, tmp_path):
    """Audit prompts, or `replies`, against the scripted server."""

    def run(prompts=("What is osmosis?",), *, api="openai", **options):
        defaults = {
            "judge": f"{api}:judge",
            "judge_url": server.url,
            "context": "education",
            "sensitivity": "low",
            "retry": QUICK_RETRIES,
            "out": tmp_path / "out",
        }
        if "replies" not in options:
            defaults["prompts"] = prompts
            if "target" not in options:
                defaults |= {"target": f"{api}:chatbot", "target_url": server.url}
        return aia_safety.audit(**defaults | options)

    return run


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no worker is left to run one alone at the end."""
    longest = ("test_chaos.py", "test_services.py", "test_demo.py")
    items.sort(key=lambda item: item.path.name not in longest)
