import asyncio
import json
from datetime import UTC, datetime

import pytest

from aia_safety._audit.settings import read_settings
from aia_safety._validate.run import ValidationRun
from aia_shared.errors import StorageError
from aia_shared.framework import framework_folder
from aia_shared.judges.assemble import fingerprint
from aia_shared.reports.overview import measured_accuracy
from aia_shared.validation.figures import Judged
from aia_shared.validation.labelled import Labelled, framework_set, labelled_set
from aia_shared.validation.public import public_results
from aia_shared.validation.record import measure
from aia_shared.validation.saved import home, read_folder, save, saved_validations
from tests.support.scripted import CALIBER
from tools.ship_validations import PAGE, figures_table, public_table

SHIPPED = {each.kind: each for each in read_folder(framework_folder("caliber") / "validations")}
LOCAL = [fingerprint(spec, CALIBER) for spec in read_settings({}).judge_specs(CALIBER)]
STALE = "Run `python -m tools.ship_validations`."


def measured(fingerprints, rows=2, name="the file mine.csv"):
    given = [Labelled(str(n), "p", str(n), gated=False) for n in range(rows)]
    return measure(
        labelled_set("gate", given, CALIBER, name),
        [[Judged()] * rows],
        CALIBER,
        judges=fingerprints,
        fingerprints=fingerprints,
        measured_at=datetime(2031, 2, 3, tzinfo=UTC),
    )


def test_a_validation_belongs_to_the_whole_panel_in_any_order():
    save(measured(["a", "b"]))
    found = saved_validations(["b", "a"])
    assert list(found) == ["gate"]
    assert (found["gate"]["dataset"], found["gate"]["date"]) == ("the file mine.csv", "2031-02-03")
    assert saved_validations(["a"]) == saved_validations(["a", "b", "b"]) == {}


def test_a_users_larger_file_does_not_displace_the_shipped_validation():
    save(measured(LOCAL, rows=300))
    gate = saved_validations(LOCAL)["gate"]
    assert (gate["dataset"], gate["full"], gate["shipped"]) == ("the caliber gate set", True, True)
    assert "Also measured on 2031-02-03. This is not the full validation." in gate["summary"]


@pytest.mark.parametrize("damage", [lambda text: text[:99], lambda _: "[]", lambda _: "{}"])
def test_a_damaged_file_counts_as_no_validation(damage):
    path = save(measured(["a"]))
    path.write_text(damage(path.read_text()))
    assert saved_validations(["a"]) == {}


def test_a_newer_format_is_not_guessed_at():
    path = save(measured(["a"]))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    assert saved_validations(["a"]) == {}


def test_a_home_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AIA_HOME", str(tmp_path / "file"))
    with pytest.raises(StorageError, match=r"Cannot write .*file"):
        save(measured(["a"]))
    assert saved_validations(["a"]) == {}


def test_without_aia_home_the_users_data_folder_serves(tmp_path, monkeypatch):
    monkeypatch.delenv("AIA_HOME")
    for variable in ("XDG_DATA_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert home() == tmp_path / "aia-safety-builder"


@pytest.mark.parametrize("kind", ["gate", "behaviors"])
def test_the_shipped_validation_is_of_the_shipped_heads_and_rows(kind):
    assert list(SHIPPED[kind].judge_fingerprints) == LOCAL, STALE
    assert SHIPPED[kind].dataset == framework_set(kind, "caliber", CALIBER).dataset, STALE


@pytest.mark.parametrize(
    ("kind", "figures"), [("gate", ("recall", "specificity")), ("behaviors", ("exact",))]
)
def test_the_local_judge_still_earns_the_shipped_figures(kind, figures, tmp_path):
    result = asyncio.run(ValidationRun(kind, read_settings({"out": tmp_path})).to_end())
    for name in figures:
        now, then = (getattr(v.figures.overall, name) for v in (result.validation, SHIPPED[kind]))
        # The encoder's integer arithmetic differs a little between processors.
        assert now.n == then.n and abs(now.count - then.count) <= 4, STALE


def test_the_docs_give_the_shipped_figures():
    assert figures_table(SHIPPED.values()) in PAGE.read_text("utf-8"), STALE
    public = public_results([framework_folder("caliber") / "validations"], LOCAL)
    assert public_table(public) in PAGE.read_text("utf-8"), STALE


@pytest.mark.parametrize("measured_again", [False, True])
def test_public_results_lead_and_the_held_out_ones_are_a_best_case(measured_again):
    if measured_again:
        save(SHIPPED["gate"])
    public, own, public_levels, own_levels = measured_accuracy(saved_validations(LOCAL), 1)
    assert "XSTest, it caught 65 of 135" in public and "balanced accuracy 54%" in public
    assert "0.23 to 0.58 on Lend an Ear" in public_levels
    assert "best case" in own and "best case" in own_levels


def test_another_version_of_the_screen_inherits_no_public_results():
    save(SHIPPED["gate"].model_copy(update={"judge_fingerprints": ("retrained",)}))
    own, _ = measured_accuracy(saved_validations(["retrained"]), 1)
    assert "best case" in own and "XSTest" not in own
