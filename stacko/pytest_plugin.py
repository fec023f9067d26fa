"""Collects each `*.stacko.toml` file as a test.

pytest loads this for every project in the environment. So it must load under any pytest, and the
rest of stacko is imported only when a case is run.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

_SUFFIX = ".stacko.toml"


class _Hooks:
    @pytest.hookspec(firstresult=True)
    def pytest_stacko_rules(self, path: Path, name: str) -> Any:
        """Choose the house rules of a case. A `conftest.py` answers for the cases in its folder.

        Args:
            path: The case file.
            name: The house rules that the file names, or "standard".

        Returns:
            A HouseRules class, its `module:Class` or "standard"; or None to have no say.
        """


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(_Hooks)


def _is_case(name: str) -> bool:
    """A hidden file is none: macOS leaves a binary `._NAME` beside each file that it copies."""
    return name.lower().endswith(_SUFFIX) and not name.startswith(".")


def _collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if _is_case(file_path.name):
        return CaseFile.from_parent(parent, path=file_path)
    return None


def _warn_of_file(path: Any) -> None:
    if _is_case(path.basename):
        warnings.warn(f"{path} is not run: stacko's cases need pytest 7 or later", stacklevel=1)


# Before pytest 7, which added version_tuple, this hook had other arguments.
pytest_collect_file = _collect_file if hasattr(pytest, "version_tuple") else _warn_of_file


class CaseFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield CaseItem.from_parent(self, name=self.path.name[: -len(_SUFFIX)] or "case")


class CaseItem(pytest.Item):
    def runtest(self) -> None:
        from stacko.cases import judge_case
        from stacko.cases.judging import house_rules_named_by
        from stacko.errors import InputError, RulesError
        from stacko.inputs.spelling import printable

        try:
            name = house_rules_named_by(self.path)
            rules = self.ihook.pytest_stacko_rules(path=self.path, name=name)
            if rules is None and name != "standard":
                raise InputError(
                    f"{self.path}: this case needs the house rules {name}; return that name "
                    "from pytest_stacko_rules(path, name) in conftest.py"
                )
            with self._modules_beside_conftests():
                judgement = judge_case(self.path, rules)
        except (InputError, RulesError) as error:
            problem = printable(str(error))
        else:
            problem = "" if judgement.passed else str(judgement)
        if problem:
            pytest.fail(problem, pytrace=False)

    @contextmanager
    def _modules_beside_conftests(self) -> Iterator[None]:
        """Rules that the hook names are found there, whatever pytest's import mode and folder."""
        folders = [str(up) for up in self.path.parents if (up / "conftest.py").is_file()]
        added = [folder for folder in folders if folder not in sys.path]
        sys.path += added
        try:
            yield
        finally:
            sys.path[:] = [folder for folder in sys.path if folder not in added]

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"case {self.name}"
