import json
from math import nan

import pytest

from stacko.lab import (
    validate,
    validation,
)
from stacko.settings import PhysicsSettings

RAPIER = PhysicsSettings(engine="rapier")


def test_the_quick_validation_passes(cli):
    ran = cli("validate", "--quick", "--json")
    checks = json.loads(ran.out)["checks"]
    assert [check["name"] for check in checks if not check["passed"]] == []
    assert ran.code == 0
    for kind in (
        "drift",
        "support",
        "energy",
        "sliding",
        "tipping",
        "overhang",
        "pull force",
        "rocking",
        "sliding distance",
        "frequency",
    ):
        assert any(kind in check["name"] for check in checks)


@pytest.mark.parametrize("simulated", [1.2, nan])
def test_a_check_out_of_tolerance_fails_the_command(cli, monkeypatch, simulated):
    checks = [validation.Check("made to fail", "mm", 1.0, simulated, 0.1)]
    monkeypatch.setattr(validation, "run_checks", lambda quick, physics: checks)
    ran = cli("validate", "--json")
    assert ran.code == 1
    assert json.loads(ran.out)["passed"] is False


def test_validate_runs_on_the_engine_named(cli, monkeypatch):
    for kind in ("_resting", "_sliding", "_tipping", "_overhanging", "_pulling", "_swaying"):
        monkeypatch.setattr(validation, kind, tuple)
    ran = cli("validate", "--engine", "rapier", "--json")
    result, on_rapier = json.loads(ran.out), validate(physics=RAPIER)
    assert (ran.code, result["engine"]) == (0, "rapier")
    assert [check["simulated"] for check in result["checks"]] == [c.simulated for c in on_rapier]
    assert on_rapier != validate()


@pytest.mark.parametrize(("engine", "message"), [("ideal", "needs"), ("rapir", "did you mean")])
def test_validate_refuses_an_engine_that_it_cannot_check(cli, engine, message):
    ran = cli("validate", "--engine", engine)
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err
