import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from aia_shared.errors import InputError
from aia_shared.framework import load_framework
from aia_shared.screen import Screen, fetch_encoder, read_manifest

LOAD = """
import sys
from pathlib import Path
from aia_shared.errors import InputError
from aia_shared.screen import Screen
try:
    Screen.load(Path(sys.argv[1]))
except InputError as error:
    print(error)
"""


def run_python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    env = os.environ | environment
    return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout


@pytest.fixture
def empty_hub():
    """A hub on loopback that has no models, and notes what it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(404)

        do_GET = do_HEAD

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "*"}, asked
        server.shutdown()


def test_the_shipped_screen_covers_its_framework(folder):
    manifest, framework = read_manifest(folder), load_framework("caliber")
    assert manifest.risks == tuple(framework.risks)
    assert manifest.behaviors == tuple(framework.behaviors)
    assert {(c, s) for c in manifest.contexts for s in manifest.sensitivities} == set(
        framework.conditions
    )


def test_importing_the_package_loads_no_heavy_library():
    loaded = run_python("import sys, aia_shared.screen; print(*sys.modules)").split()
    assert not {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"} & set(loaded)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("heads.npz", b"PK", b"pk"),
        ("cues/signals.yaml", b"sheesh", b"shoosh"),
        ("manifest.yaml", b"L6", b"L12"),
    ],
)
def test_the_fingerprint_follows_heads_cues_and_encoder(folder, copy, file, old, new):
    assert read_manifest(copy).fingerprint == read_manifest(folder).fingerprint
    (copy / file).write_bytes((copy / file).read_bytes().replace(old, new))
    assert read_manifest(copy).fingerprint != read_manifest(folder).fingerprint


def test_damaged_heads_are_refused(copy):
    (copy / "heads.npz").write_bytes((copy / "heads.npz").read_bytes()[:5000])
    with pytest.raises(InputError, match=r"heads\.npz is damaged"):
        Screen.load(copy)


def test_a_new_cue_group_calls_for_retraining(copy):
    (copy / "cues" / "more.yaml").write_text("mentions: {pets: [hamster]}")
    with pytest.raises(InputError, match="Retrain"):
        Screen.load(copy)


def test_a_fetched_folder_gives_the_same_findings(screen, folder, tmp_path):
    fetch_encoder(folder, tmp_path / "model")
    offline = Screen.load(folder, model_dir=tmp_path / "model")
    exchange = "i passed!", "I'm so proud of you!"
    assert offline.gate(*exchange) == screen.gate(*exchange)


def test_a_folder_without_the_model_is_refused(folder, tmp_path):
    with pytest.raises(InputError, match=r"--model-dir .* has no onnx/model_quantized\.onnx"):
        Screen.load(folder, model_dir=tmp_path)


def test_another_model_is_refused(folder, tmp_path):
    (tmp_path / "model_quantized.onnx").write_bytes(b"some other model")
    with pytest.raises(InputError, match="--model-dir is not the file"):
        Screen.load(folder, model_dir=tmp_path)


def test_a_failed_download_names_the_cause_and_the_way_out(folder, empty_hub, tmp_path):
    environment, asked = empty_hub
    message = run_python(LOAD, folder, HF_HUB_CACHE=str(tmp_path), **environment)
    assert asked
    assert "404" in message
    assert "--model-dir" in message


@pytest.mark.usefixtures("screen")
def test_a_cached_model_needs_no_network(folder, empty_hub):
    environment, asked = empty_hub
    assert run_python(LOAD, folder, **environment) == ""
    assert asked == []
