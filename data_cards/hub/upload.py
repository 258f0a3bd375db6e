"""Upload a folder as one commit and a tag. Uploading it again changes nothing, so any step can be retried."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Literal

import httpx2
from huggingface_hub import (
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    DatasetInfo,
    HfApi,
    ModelInfo,
)
from huggingface_hub.errors import (
    HfHubHTTPError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
    RemoteEntryNotFoundError,
    RevisionNotFoundError,
)
from pydantic import ValidationError

from toolchat.errors import InputError, WorkError
from toolchat.progress import console
from toolchat.records import Record

CONTENTS = "toolhone-contents.json"
_NEW_REPO_FILES = {".gitattributes", "README.md"}
_EDITABLE = (".md", ".yaml", ".jinja", ".txt", "config.json")


class Contents(Record):
    format_version: Literal[1] = 1
    files: dict[str, str]
    """Each path, with its SHA-256."""
    is_scrubbed: bool = False
    """Whether the personal data in all of the run's imported text was replaced."""


class Published(Record):
    repo: str
    kind: Literal["dataset", "model"]
    folder: Path
    url: str | None = None
    """None in a dry run."""
    tag: str | None = None
    has_changed: bool = False


def _tag_names(round: int) -> Iterator[str]:
    """Yield the tags that a round may have, without end: round-1, round-1-v2, round-1-v3..."""
    return (f"round-{round}" + (f"-v{version}" if version > 1 else "") for version in count(1))


@dataclass
class HubRepository:
    target: Published
    is_public: bool
    _api: HfApi = field(default_factory=HfApi)

    def create_or_check(self) -> None:
        """Create the repository if it is missing, and refuse one that is unexpectedly public or not ours.

        This changes nothing in a repository that exists, not even who can see it.
        """
        name, kind = self.target.repo, self.target.kind
        with self._translating_errors():
            self._api.create_repo(name, repo_type=kind, private=not self.is_public, exist_ok=True)
            info = self._repo_info()
        if info.private is False and not self.is_public:
            raise InputError(name, f"this {kind} is public already", "Add --public, or name another --repo.")
        files = {file.rfilename for file in info.siblings or ()}
        if CONTENTS not in files and files - _NEW_REPO_FILES:
            raise InputError(
                name, f"this {kind} holds files that toolhone did not publish", "Name another --repo."
            )

    def history_to_expose(self, last_round: int) -> dict[str, Contents]:
        """Return what `main` and each round's tags hold, if this upload would make them public."""
        history: dict[str, Contents | None] = {}
        with self._translating_errors():
            if self.is_public and self._repo_info().private:
                for round in range(1, last_round + 1):
                    with suppress(RevisionNotFoundError):
                        for tag in _tag_names(round):
                            history[tag] = self._contents_at(tag)
                history["main"] = self._contents_at("main")
        return {revision: contents for revision, contents in history.items() if contents}

    def upload(self, round: int) -> Published:
        """Commit the folder if it differs from the Hub's copy, tag it, and make it public if asked."""
        name, kind, folder = self.target.repo, self.target.kind, self.target.folder
        wanted = Contents.model_validate_json((folder / CONTENTS).read_bytes())
        with self._translating_errors():
            info = self._repo_info()
            head, present = info.sha, self._contents_at(info.sha)
            if present != wanted:
                remote_files = {file.rfilename for file in info.siblings or ()}
                outdated = remote_files.intersection(present.files if present else ()) - wanted.files.keys()
                replaced = outdated | remote_files.intersection(wanted.files)
                self._warn_of_overwritten_edits(replaced, head, [wanted, present] if present else [wanted])
                changes: list[CommitOperation] = [
                    *(CommitOperationAdd(path, folder / path) for path in (*wanted.files, CONTENTS)),
                    *map(CommitOperationDelete, sorted(outdated)),
                ]
                message = f"Publish round {round}"
                head = self._api.create_commit(
                    name, changes, commit_message=message, repo_type=kind, parent_commit=head
                ).oid
            tag = self._ensure_tag(round, head, wanted)
            if self.is_public and info.private:
                self._api.update_repo_settings(name, repo_type=kind, private=False)
        return self.target.model_copy(update={"url": self._url, "tag": tag, "has_changed": present != wanted})

    def _repo_info(self) -> DatasetInfo | ModelInfo:
        name = self.target.repo
        return self._api.dataset_info(name) if self.target.kind == "dataset" else self._api.model_info(name)

    def _ensure_tag(self, round: int, commit: str | None, contents: Contents) -> str:
        """Return the round's tag for these contents, creating it if there is none.

        People pin tags, so none is ever moved. A round whose files have changed gets a new one.
        """
        for tag in _tag_names(round):
            try:
                if self._contents_at(tag) == contents:
                    break
            except RevisionNotFoundError:
                self._api.create_tag(self.target.repo, tag=tag, revision=commit, repo_type=self.target.kind)
                break
        return tag

    def _warn_of_overwritten_edits(
        self, paths: Iterable[str], commit: str | None, known: Sequence[Contents]
    ) -> None:
        """Print where to find each text file that was edited on the Hub and is about to be replaced."""
        for path in sorted(path for path in paths if path.endswith(_EDITABLE)):
            digest = hashlib.sha256(self._download(path, commit)).hexdigest()
            if all(contents.files.get(path) != digest for contents in known):
                address = f"{self._url}/blob/{commit}/{path}"
                console.print(f"{path} was edited on the Hub, and is written anew. Yours stays at {address}")

    def _contents_at(self, revision: str | None) -> Contents | None:
        """Return the list of published files at a revision, or None if it has none."""
        try:
            return Contents.model_validate_json(self._download(CONTENTS, revision))
        except RemoteEntryNotFoundError:
            return None
        except ValidationError as error:
            cause = f"its {CONTENTS} is damaged, or was written by a newer toolhone"
            raise InputError(self.target.repo, cause, "Upgrade toolhone, or name another --repo.") from error

    def _download(self, path: str, revision: str | None) -> bytes:
        name, kind = self.target.repo, self.target.kind
        with tempfile.TemporaryDirectory() as cache:
            copy = self._api.hf_hub_download(name, path, repo_type=kind, revision=revision, cache_dir=cache)
            return Path(copy).read_bytes()

    @property
    def _url(self) -> str:
        return (
            f"{self._api.endpoint}/{'datasets/' if self.target.kind == 'dataset' else ''}{self.target.repo}"
        )

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Turn the Hub client's errors into an InputError or a WorkError that says what to do."""
        name = self.target.repo
        try:
            yield
        except OfflineModeIsEnabled as error:
            raise InputError(
                name, "the Hub is switched off", "Unset HF_HUB_OFFLINE, or add --dry-run."
            ) from error
        except (httpx2.HTTPError, LocalEntryNotFoundError, RuntimeError, ValueError) as error:
            if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403):
                remedy = "Run `hf auth login`, or set HF_TOKEN, with a token that may write to that owner."
                # A full storage quota is a 403 too, and only the Hub's message tells them apart.
                message = " ".join((error.server_message or "").split())[:200].rstrip(".")
                cause = f"the Hub refuses this login ({message})" if message else "the Hub refuses this login"
                raise InputError(name, cause, remedy) from error
            cause = " ".join(str(error).split())[:300].rstrip(".")
            raise WorkError(f"{name}: the upload failed: {cause}. Run the same command to resume.") from error
