import sys

import pytest

from toolhone.api import runs


@pytest.mark.parametrize(
    ("words", "overrides"),
    [("", []), ("--set a=1 b=2", ["a=1", "b=2"]), ("--set a=1 --set b=2", ["a=1", "b=2"])],
)
def test_set_takes_any_number_of_settings(command, monkeypatch, words, overrides):
    monkeypatch.setattr(runs, "run", lambda config, out, given: sys.exit(list(given)))
    assert command("run", "toolhone.yaml", *words.split(), "--out", "run")[0] == overrides
