import io

import pytest
from rich.console import Console

from toolchat import progress


@pytest.mark.parametrize(("seconds", "shown"), [(40, "40 s"), (720, "12 min"), (12_600, "3.5 h")])
def test_a_duration_is_shown_in_the_unit_that_suits_it(seconds, shown):
    assert progress.duration(seconds) == shown


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_gets_bars_which_may_nest_and_a_log_file_gets_none(monkeypatch, is_terminal):
    screen = io.StringIO()
    monkeypatch.setattr(progress, "console", Console(file=screen, force_terminal=is_terminal, width=80))
    with progress.progress_bar("rounds", 9, done=4) as advance:
        assert list(progress.track(range(3), "rows")) == [0, 1, 2]
        advance()
    assert ("5/9" in screen.getvalue()) == is_terminal
