import runpy
import sys
from dataclasses import replace

import pytest

from loops.environment.folder import write_environment
from tests.scripted import knowing_the_solutions


@pytest.fixture(scope="session")
def short(support):
    """Some of the support agent's tasks, the first of which has a confirmation and a write."""
    tasks = [task for task in support.tasks.values() if len(task.needs) == 1 and not task.is_gradual]
    first = next(task for task in tasks if task.action == "confirm" and task.kind == "action")
    return replace(support, tasks={task.id: task for task in (first, *tasks[:5])})


@pytest.fixture(scope="session")
def stored(short, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    write_environment(short, folder)
    return folder


@pytest.fixture
def example(examples, short, serve, monkeypatch, capsys):
    """Run an example with an agent that knows the solutions, and return what it prints."""

    def run(name, *arguments):
        monkeypatch.setenv("MODEL", "m")
        monkeypatch.setenv("MODEL_URL", serve(knowing_the_solutions(short, short.tasks.values())).url)
        monkeypatch.syspath_prepend(examples / "environment")
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(examples / "environment" / name))
        return capsys.readouterr().out

    return run
