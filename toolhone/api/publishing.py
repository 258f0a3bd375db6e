"""Show a run on one page, and publish it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError
from toolhone.api.inputs import open_run

if TYPE_CHECKING:
    from data_cards.hub.upload import Published


def report(run: str | Path) -> Path:
    """Write `report.html` anew, as each round does, and return its path."""
    from loops.reporting import write_report

    config, folder = open_run(run)
    write_report(config, folder)
    return folder.report


def publish(
    run: str | Path,
    repo: str,
    *,
    public: bool = False,
    dry_run: bool = False,
    license: str = "unknown",
    allow: Sequence[str] = (),
    with_evaluation_files: bool = False,
    overrides: Sequence[str] = (),
) -> list["Published"]:
    """Publish the dataset, the reward model and any student. A dry run only writes RUN/hub.

    Your own validation and test files are left out, unless `with_evaluation_files` is set.
    """
    _check_names(repo, license)
    if other := next((override for override in overrides if not re.match(r"licenses[.=]", override)), None):
        cause = "the cards tell how the run was made, so only `licenses` can be set now"
        raise InputError(f"--set {other}", cause, "Leave it out.")
    config, folder = open_run(run, overrides)

    from loops.publishing import Release, publish_run

    return publish_run(config, folder, Release(repo, license, public, allow, dry_run, with_evaluation_files))


def _check_names(repo: str, license: str) -> None:
    """Raise if the Hub would refuse this repository id or licence id."""
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils._validators import validate_repo_id

    remedy = "Write it as OWNER/NAME, in letters, digits, -, _ and ."
    if repo.count("/") != 1 or not repo.isascii():
        raise InputError("--repo", f"{repo!r} is not a repository's id", remedy)
    try:
        for name in (repo, f"{repo}-student"):
            validate_repo_id(name)
    except HFValidationError as error:
        raise InputError("--repo", f"the Hub would refuse the id {name!r}", remedy) from error
    if not re.fullmatch(r"[a-z0-9][a-z0-9.+-]*", license):
        remedy = "Use one of the Hub's, in small letters: apache-2.0, cc-by-4.0, mit or other."
        raise InputError("--license", f"{license!r} is not a licence's id", remedy)
