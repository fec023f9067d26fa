"""Collects each `*.stacko.toml` file as a test.

pytest loads this for every project in the environment, so the rest of stacko is imported only
when a case is run.
"""

from collections.abc import Iterator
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


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.name.lower().endswith(_SUFFIX):
        return CaseFile.from_parent(parent, path=file_path)
    return None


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
                    f"{self.path}: this case needs the house rules {name}; return their class "
                    "from pytest_stacko_rules(path, name) in conftest.py"
                )
            judgement = judge_case(self.path, rules)
        except (InputError, RulesError) as error:
            problem = printable(str(error))
        else:
            problem = "" if judgement.passed else str(judgement)
        if problem:
            pytest.fail(problem, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"case {self.name}"
