"""Push a queue to Argilla, and pull its responses. Either can be repeated, or stopped at any point."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import count, starmap
from json import JSONDecodeError
from typing import TYPE_CHECKING, Any, Self

import httpx

from loops.review.annotation_tasks import AnnotationTask
from loops.review.conversations import ConversationTask
from loops.review.queue import QueuedTask, ReviewQueue
from toolchat.errors import InputError, WorkError
from toolchat.progress import console, track

if TYPE_CHECKING:
    import argilla as rg

URL, KEY = "ARGILLA_API_URL", "ARGILLA_API_KEY"
BATCH, PAGE = 100, 500
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class ArgillaServer:
    url: str
    key: str = field(repr=False)
    workspace: str | None = None

    @classmethod
    def from_environment(cls, workspace: str | None = None) -> Self:
        url, key = (os.environ.get(name, "").strip() for name in (URL, KEY))
        if not (url and key):
            remedy = "The key is in Argilla, under My settings." if url else "Set it to Argilla's address."
            raise InputError(KEY if url else URL, "this environment variable is not set", remedy)
        if not url.startswith(("http://", "https://")):
            raise InputError(URL, "this is not an address", "Start it with http:// or https://.")
        return cls(url.rstrip("/"), key, workspace)

    def push(self, queue: ReviewQueue) -> tuple[int, str | None]:
        """Upload the tasks that the server lacks. Return their number, and the address for reviewers.

        Whole conversations have a dataset of their own, whose address is printed."""
        if not (by_kind := _by_kind(queue)):
            return 0, None
        with self._connected() as client:
            [(sent, address), *others] = [self._push_tasks(client, tasks) for tasks in by_kind]
        for _, other in others:
            console.print(f"Whole conversations are reviewed at {other}")
        return sent + sum(count for count, _ in others), address

    def pull(self, queue: ReviewQueue) -> int | None:
        """Store the server's responses. Return how many cases changed, or None if it lacks the datasets."""
        from loops.review.form import response_of

        with self._connected() as client:
            firsts = (tasks[0] for tasks in _by_kind(queue))
            found = [
                (first, dataset) for first in firsts if (dataset := self._find_dataset(client, first.dataset))
            ]
            responses = {
                record.external_id: [response_of(response, first) for response in record.responses or ()]
                for first, dataset in found
                for record in _records(client, dataset)
            }
        return queue.record(responses) if found else None

    def _push_tasks(self, client: "rg.Argilla", tasks: Sequence[QueuedTask]) -> tuple[int, str]:
        from loops.review.form import record_of, settings_for

        name = tasks[0].dataset
        dataset = self._find_dataset(client, name) or self._create_dataset(
            client, name, settings_for(tasks[0])
        )
        stored = {record.external_id for record in _records(client, dataset)}
        new = [(task, position) for position, task in enumerate(tasks, 1) if task.id not in stored]
        for start in track(range(0, len(new), BATCH), "pushing"):
            batch = list(starmap(record_of, new[start : start + BATCH]))
            dataset.records.log(batch, batch_size=len(batch))
        # Unless it is told to sort, Argilla shuffles the records for each user.
        return len(new), f"{self.url}/dataset/{dataset.id}/annotation-mode?sort=metadata.position.asc"

    @contextmanager
    def _connected(self) -> Iterator["rg.Argilla"]:
        """Yield an Argilla client, and turn its errors into an InputError or a WorkError."""
        import argilla as rg
        from argilla._exceptions import ArgillaCredentialsError, ArgillaError, ForbiddenError

        try:
            client = rg.Argilla(self.url, self.key, timeout=_TIMEOUT_SECONDS, retries=1)
            with closing(client.http_client):
                yield client
        except ArgillaCredentialsError:
            raise InputError(KEY, "Argilla refuses this key", "Copy it from My settings.") from None
        except ForbiddenError:
            raise InputError(
                KEY, "this user may not manage datasets", "Use an owner's or admin's key."
            ) from None
        except (ArgillaError, httpx.HTTPError, JSONDecodeError) as error:
            cause = " ".join(str(error.__cause__ or error).split())[:200] or type(error).__name__
            place = httpx.URL(self.url).netloc.decode()
            raise WorkError(f"Argilla at {place} failed: {cause}. The cases stay queued.") from error

    def _find_dataset(self, client: "rg.Argilla", name: str) -> "rg.Dataset | None":
        """Return the ready dataset of this name, or None. Raise if toolhone did not create it."""
        workspaces = {workspace.id for workspace in self._workspaces(client)}
        for listed in client.api.datasets.list():
            if listed.name == name and listed.workspace_id in workspaces and listed.status == "ready":
                dataset = client.datasets(id=listed.id).get()
                if "case" not in [field.name for field in dataset.fields]:
                    raise InputError(name, "this Argilla dataset is not toolhone's", "Name another.")
                return dataset
        return None

    def _create_dataset(self, client: "rg.Argilla", name: str, settings: "rg.Settings") -> "rg.Dataset":
        """Create the dataset in the first workspace, replacing any draft that an interrupted push left."""
        import argilla as rg

        workspace = self._workspaces(client)[0]
        draft = client.api.datasets.get_by_name_and_workspace_id(name, workspace.id)
        if draft and draft.status == "draft":
            client.api.datasets.delete(draft.id)
        return rg.Dataset(name, workspace, settings, client).create()

    def _workspaces(self, client: "rg.Argilla") -> list["rg.Workspace"]:
        available = list(client.workspaces)
        if chosen := [workspace for workspace in available if self.workspace in (None, workspace.name)]:
            return chosen
        remedy = (
            f"Yours are: {', '.join(workspace.name for workspace in available)}."
            if available
            else "Create one in Argilla."
        )
        raise InputError(self.workspace or "workspace", "Argilla has no such workspace for this user", remedy)


def _by_kind(queue: ReviewQueue) -> list[list[QueuedTask]]:
    """Return a queue's turns, and then its whole conversations, as far as it has any."""
    tasks = queue.read().values()
    kinds = (
        [task for task in tasks if isinstance(task, kind)] for kind in (AnnotationTask, ConversationTask)
    )
    return [list(own) for own in kinds if own]


def _records(client: "rg.Argilla", dataset: "rg.Dataset") -> Iterator[Any]:
    """Yield a dataset's records, through the SDK's low-level API. Its `Record` fails on an empty response."""
    for offset in count(0, PAGE):
        page = client.api.records.list(dataset.id, offset, PAGE, with_suggestions=False)
        yield from page
        if len(page) < PAGE:
            return
