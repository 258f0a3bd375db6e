"""Every setting of a run. Each package owns its own section."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from loops.evolution.settings import EvolveSettings, StopSettings
from loops.experience.settings import ExperienceSettings, SolveSettings
from loops.logs.settings import LabelSettings
from loops.review.settings import ReviewSettings
from loops.student.settings import RespondentSettings, StudentSettings
from retrieval.embedding import DEFAULT_EMBEDDER
from retrieval.policy import Policy
from reward.critic.settings import CriticSettings
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.model.settings import RewardSettings
from reward.pairs.settings import PairSettings
from synth.settings import (
    ExecutionSettings,
    GrowSettings,
    PerturbSettings,
    PlanSettings,
    SeedSettings,
    VerifySettings,
    WriterSettings,
)
from toolchat.models.chat import ModelSettings
from toolchat.models.spending import Budget
from toolchat.privacy.settings import PrivacySettings
from toolchat.records import Rule, Settings, Split


class HeldOutSettings(Settings):
    validation_tools: float = Field(0.1, gt=0, le=0.4)
    test_tools: float = Field(0.2, gt=0, le=0.4)
    validation_dialogues: int = Field(60, gt=0)
    test_dialogues: int = Field(80, gt=0)
    validation_file: str | None = None
    test_file: str | None = None
    """Dialogues of the user's own, in the place of planned ones."""
    perturb: PerturbSettings | None = None
    """In the place of the run's, such as to fill the robustness report."""

    @property
    def files(self) -> dict[Split, str]:
        named: dict[Split, str | None] = {"validation": self.validation_file, "test": self.test_file}
        return {split: path for split, path in named.items() if path}


class Config(Settings):
    tools: list[str] = Field(min_length=1)
    overlay: str | None = None
    max_tool_tokens: int | None = Field(1000, ge=50)
    policy: str | None = None
    remote_refs: bool = False
    grow: GrowSettings | None = None
    seed_dialogues: list[str] = []
    logs: str | None = None
    """A folder that `label` wrote."""
    system_prompt: str = ""
    seed: int = 0
    rounds: int = Field(2, gt=0)
    dialogues: int = Field(200, gt=0)
    """Planned in each round. Verification drops some."""
    shards: int = Field(1, gt=0)
    workers: int | None = Field(None, gt=0)
    """The shards that `run` works on at once. By default, as many as there are cores."""
    split: Literal["tools", "conversations"] = "tools"
    held_out: HeldOutSettings = HeldOutSettings()
    embedder: str = DEFAULT_EMBEDDER
    seeds: SeedSettings = SeedSettings()
    plan: PlanSettings = PlanSettings()
    writer: WriterSettings | None = WriterSettings()
    teacher: ModelSettings | None = None
    perturb: PerturbSettings = PerturbSettings()
    execution: ExecutionSettings = ExecutionSettings()
    verify: VerifySettings = VerifySettings()
    student: StudentSettings | None = StudentSettings()
    extra_students: list[RespondentSettings] = []
    grading: GradingSettings = GradingSettings()
    judge: JudgeSettings | None = None
    pairs: PairSettings = PairSettings()
    reward: RewardSettings = RewardSettings()
    critic: CriticSettings = CriticSettings()
    evolve: EvolveSettings = EvolveSettings()
    review: ReviewSettings = ReviewSettings()
    experience: ExperienceSettings | None = ExperienceSettings()
    label: LabelSettings = LabelSettings()
    privacy: PrivacySettings | None = PrivacySettings()
    solve: SolveSettings = SolveSettings()
    stop: StopSettings = StopSettings()
    export_reasoning: bool = False
    budget: Budget = Budget()
    licenses: dict[str, str] = {}
    """Of sources and models, by their names on the cards."""

    @property
    def loaded_policy(self) -> Policy:
        return Policy.load(Path(self.policy)) if self.policy else Policy()

    @property
    def rules(self) -> list[Rule]:
        return [each.rule for each in self.loaded_policy.rules]

    @property
    def agent_prompt(self) -> str:
        """The whole system prompt: the config's, the policy's, and the rules in words."""
        policy = self.loaded_policy
        parts = [self.system_prompt, policy.system_prompt, "\n".join(policy.statements)]
        return "\n\n".join(filter(None, map(str.strip, parts)))

    @property
    def has_seeds(self) -> bool:
        return bool(self.seed_dialogues or self.logs)

    @property
    def evaluation_sources(self) -> list[str]:
        """What training data must not overlap."""
        return [*self.verify.decontaminate, *self.held_out.files.values()]

    @property
    def students(self) -> list[RespondentSettings]:
        return [*filter(None, [self.student]), *self.extra_students]

    @property
    def roles(self) -> dict[str, ModelSettings]:
        """Each language model that is in use, by its key."""
        extras = {f"extra_students.{at}": each for at, each in enumerate(self.extra_students)}
        named = {"writer": self.writer, "teacher": self.teacher, "execution.model": self.execution.model}
        named |= {"student": self.student, **extras, "judge": self.judge}
        return {key: role for key, role in named.items() if role and not _is_idle(role)}

    @field_validator("tools", "seed_dialogues", mode="before")
    @classmethod
    def _one_file_is_a_list_of_one(cls, sources: Any) -> Any:
        return [sources] if isinstance(sources, str) else sources


def _is_idle(role: ModelSettings) -> bool:
    fields = dict(role)
    return fields.get("share") == 0 and not (fields.get("train") or fields.get("exam_share"))
