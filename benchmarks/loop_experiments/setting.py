"""A kept world, split so that the test has records and users' wording which training never sees."""

import json
import shutil
import tarfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from loops.environment.loading import simulation_of_config
from loops.run.config import Config
from loops.run.config_file import load_config
from synth.drafts import PLAIN_WRITER, Draft
from synth.environment.simulation import Simulation
from synth.task import Task
from synth.tasks.exclusions import records_by_step
from synth.wording.kinds import KINDS
from synth.wording.phrasebook import Phrasebook
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.identity import content_id
from toolchat.records import Dialogue

BENCHMARKS = Path(__file__).resolve().parents[1]
CONFIG = BENCHMARKS / "loop.yaml"
TEST_SEED = 1000
"""The test's world draws its records, and its tasks, from this."""


@dataclass(frozen=True)
class Setting:
    name: str
    seed: int
    out: Path
    overrides: Sequence[str] = ()

    @property
    def folder(self) -> Path:
        return self.out / f"{self.name}-{self.seed}"

    def settings(self, *changes: str, side: str = "train") -> list[str]:
        """Return the overrides for a run in the training world, or in the test's."""
        source = BENCHMARKS / "worlds" / self.name
        files = {
            "tools": source / "openapi.yaml",
            "policy": source / "policy.yaml",
            "world": self._worlds / side,
        }
        paths = (f"{key}={json.dumps(str(path))}" for key, path in files.items())
        return [*paths, f"seed={self.seed if side == 'train' else TEST_SEED}", *self.overrides, *changes]

    @cached_property
    def config(self) -> Config:
        return load_config(CONFIG, self.settings())

    def simulation(self, count: int, *changes: str, side: str = "train") -> Simulation:
        """Return a world with about this many tasks."""
        return simulation_of_config(
            load_config(CONFIG, self.settings(f"dialogues={count}", *changes, side=side))
        )

    def test(self, count: int, *changes: str) -> "TestSet":
        """Return tasks that the test's wordings cover, and that show no record whose key training has."""
        simulation, trained = self.simulation(3 * count, *changes, side="test"), self.simulation(2).world
        tasks = simulation.tasks_of("train")
        kept = []
        for task, dialogue in zip(tasks, dialogues_of(simulation, tasks), strict=True):
            shown = (
                name for names in records_by_step(task, simulation.world, task.solution) for name in names
            )
            is_unseen = all(key not in trained.tables[entity].rows for entity, key in shown)
            if dialogue and is_unseen and dialogue.provenance.writer != PLAIN_WRITER:
                kept.append((task, dialogue))
        assert len(kept) >= count, f"only {len(kept)} test tasks could be made"
        return TestSet(simulation, *map(list, zip(*kept[:count], strict=True)))

    @cached_property
    def _worlds(self) -> Path:
        folder = self.out / "worlds" / self.name
        if not (folder / "test").exists():
            with tarfile.open(BENCHMARKS / "worlds" / self.name / "made.tar.xz") as archive:
                archive.extractall(folder, filter="data")
            for side, book in zip(("train", "test"), _split(Phrasebook.read(folder / "world")), strict=True):
                shutil.copytree(folder / "world", folder / "part", dirs_exist_ok=True)
                book.write(folder / "part")
                with (folder / "part/world.yaml").open("a") as settings:
                    settings.write(f"seed: {TEST_SEED}\n" * (side == "test"))
                shutil.rmtree(folder / side, ignore_errors=True)
                (folder / "part").rename(folder / side)
        return folder


@dataclass(frozen=True)
class TestSet:
    simulation: Simulation
    tasks: list[Task]
    dialogues: list[Dialogue]


def dialogues_of(simulation: Simulation, tasks: Sequence[Task]) -> list[Dialogue | None]:
    drafts = write_dialogues(tasks, WriterContext(simulation.system_prompt, phrasebook=simulation.phrasebook))
    return [draft.dialogue if isinstance(draft, Draft) else None for draft in drafts]


def _split(book: Phrasebook) -> tuple[Phrasebook, Phrasebook]:
    """Give the test a third of the wordings of each of the user's lines. Both get all of the assistant's."""
    of_user, shared = defaultdict(list), []
    for wording in (wording for wording in book.wordings if not wording.rejected):
        is_users = wording.kind in KINDS and KINDS[wording.kind].speaker == "user"
        (of_user[wording.key] if is_users else shared).append(wording)
    train, test = [], []
    for wordings in of_user.values():
        wordings.sort(key=lambda wording: content_id(wording.text))
        held_out = (len(wordings) + 1) // 3
        test += wordings[:held_out]
        train += wordings[held_out:]
    seen = {wording.text for wording in train}
    return Phrasebook([*shared, *train]), Phrasebook(
        [*shared, *(row for row in test if row.text not in seen)]
    )
