"""Every setting of a run. Each package owns its own section."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from loops.settings.comparison import CompareSettings
from loops.settings.evolution import EvolveSettings, LabelSettings, StopSettings
from loops.settings.experience import ExperienceSettings, SolveSettings
from loops.settings.review import ReviewSettings
from loops.settings.student import RespondentSettings, StudentSettings
from retrieval.catalogue.policy import Policy
from retrieval.search.embedding import DEFAULT_EMBEDDER
from reward.critic.settings import CriticSettings
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.model.settings import RewardSettings
from reward.pairs.settings import PairSettings
from synth.settings import (
    EnvironmentSettings,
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
from toolchat.records import Rule, Split
from toolchat.settings import Settings, Sources


def _check_perturbations(settings: PerturbSettings | None) -> PerturbSettings | None:
    """Return a `perturb` section, unless it names an unknown kind."""
    if not (settings and settings.kinds):
        return settings
    from synth.perturbations.table import check_kind_names

    return check_kind_names(settings)


class HeldOutSettings(Settings):
    validation_tools: float = Field(0.1, gt=0, le=0.4)
    """The share of the tools that is held out for validation."""
    test_tools: float = Field(0.2, gt=0, le=0.4)
    """The same, for the test."""
    validation_dialogues: int = Field(60, gt=0)
    """Planned once, before round one."""
    test_dialogues: int = Field(80, gt=0)
    """The same, for the test."""
    validation_file: str | None = None
    """Dialogues of your own, in the place of planned ones."""
    test_file: str | None = None
    """The same, for the test."""
    perturb: PerturbSettings | None = None
    """The held-out sets' own perturbations, in the place of the run's. It takes the keys of `perturb`."""

    _check_perturb = field_validator("perturb")(_check_perturbations)

    @property
    def files(self) -> dict[Split, str]:
        """The user's own held-out files, by split."""
        named: dict[Split, str | None] = {"validation": self.validation_file, "test": self.test_file}
        return {split: path for split, path in named.items() if path}


class Config(Settings):
    tools: Sources = Field(min_length=1)
    """Catalogues: specs, tool lists, folders of them, or MCP servers."""
    overlay: str | None = None
    """An overlay on them."""
    max_tool_tokens: int | None = Field(1000, ge=50)
    """A larger tool is compacted. An overlay's own budget goes first, and `null` keeps tools whole."""
    policy: str | None = None
    """A file with a system prompt and rules for them."""
    world: str | None = None
    """A folder that `toolhone world build` wrote. With none, the run builds its own."""
    start_from: str | None = None
    """An earlier run, whose world, test tasks, paid replies and verdicts are kept where they still hold."""
    remote_refs: bool = False
    """Whether a spec's references to other hosts are fetched."""
    grow: GrowSettings | None = None
    """Has the writer design more tools."""
    seed_dialogues: Sources = []
    """Your own dialogues: files, folders or Hub dataset ids."""
    logs: str | None = None
    """A folder that `toolhone label` wrote."""
    system_prompt: str = ""
    """Opens every dialogue, before the policy's own."""
    seed: int = 0
    """Seeds every random draw."""
    rounds: int = Field(2, gt=0)
    """Raise it to continue a finished run."""
    dialogues: int = Field(200, gt=0)
    """In each round, with those carried over. Verification drops some. Raise it to add to a finished run."""
    shards: int = Field(1, gt=0)
    """Parts that describe, plan, write, sample and grade are cut into. Any number gives the same data."""
    workers: int | None = Field(None, gt=0)
    """Shards at work at once. By default one for each core, or one where a model runs in process."""
    split: Literal["tools", "conversations"] = "tools"
    """`tools` tests on tools that were never trained on, and needs 5. `conversations` trains on all."""
    held_out: HeldOutSettings = HeldOutSettings()
    embedder: str = DEFAULT_EMBEDDER
    """Any sentence-transformers model."""
    seeds: SeedSettings = SeedSettings()
    plan: PlanSettings = PlanSettings()
    writer: WriterSettings | None = WriterSettings()
    """Words the dialogues. With `null`, the world's phrasebook does, or else the plain writer."""
    teacher: ModelSettings | None = None
    """Checks the writer's wording, plays the agent in need-first dialogues, and labels logs."""
    perturb: PerturbSettings = PerturbSettings()
    execution: ExecutionSettings = ExecutionSettings()
    verify: VerifySettings = VerifySettings()
    environment: EnvironmentSettings = EnvironmentSettings()
    student: StudentSettings | None = StudentSettings()
    """The model whose mistakes become pairs, and which may be trained. `null` asks none."""
    extra_students: list[RespondentSettings] = []
    """More, which are never trained. Those with the same `share` answer the same cases."""
    grading: GradingSettings = GradingSettings()
    judge: JudgeSettings | None = None
    """Decides what rules and the reward model leave open."""
    pairs: PairSettings = PairSettings()
    reward: RewardSettings | None = RewardSettings()
    """With `null`, a run makes dialogues and pairs alone. It trains no reward model, and aims no round."""
    critic: CriticSettings = CriticSettings()
    evolve: EvolveSettings = EvolveSettings()
    review: ReviewSettings = ReviewSettings()
    experience: ExperienceSettings | None = ExperienceSettings()
    """Keeps an index of solved examples, and routes to cheaper tools. `null` turns that off."""
    label: LabelSettings = LabelSettings()
    privacy: PrivacySettings | None = PrivacySettings()
    """Replaces personal data in logs, seeds, evaluation files and tool results. `null` replaces nothing."""
    solve: SolveSettings = SolveSettings()
    compare: CompareSettings = CompareSettings()
    stop: StopSettings = StopSettings()
    export_reasoning: bool = False
    """Whether `dialogues.jsonl` holds the reasoning that was kept."""
    budget: Budget = Budget()
    licenses: dict[str, str] = {}
    """The licence of each source or model, under its name on the cards."""
    secrets_from: str | None = None
    """In a run's saved config, your own config, from which the values that may be secret are read again."""

    _check_perturb = field_validator("perturb")(_check_perturbations)

    @property
    def loaded_policy(self) -> Policy:
        """The policy that the `policy` file holds, or an empty one."""
        return Policy.load(Path(self.policy)) if self.policy else Policy()

    @property
    def rules(self) -> list[Rule]:
        return [entry.rule for entry in self.loaded_policy.rules]

    @property
    def prose(self) -> str:
        """The system prompt as it was written: the config's and the policy's."""
        return "\n\n".join(
            filter(None, map(str.strip, [self.system_prompt, self.loaded_policy.system_prompt]))
        )

    @property
    def agent_prompt(self) -> str:
        """The whole system prompt: the config's, the policy's, and the rules in words."""
        return "\n\n".join(filter(None, [self.prose, "\n".join(self.loaded_policy.statements)]))

    @property
    def has_seeds(self) -> bool:
        """Whether the run imports dialogues or labelled logs as training data."""
        return bool(self.seed_dialogues or self.logs)

    @property
    def trains_student(self) -> bool:
        return bool(self.student and self.student.train)

    @property
    def trains_on_episodes(self) -> bool:
        return bool(self.student and self.student.train and self.student.train.episodes)

    @property
    def probes_with_episodes(self) -> bool:
        count = self.evolve.probe_tasks
        return bool(self.student and self.reward and (self.student.share if count is None else count))

    @property
    def evaluation_sources(self) -> list[str]:
        """The evaluation files and data sets that training data must not overlap."""
        return [*self.verify.decontaminate, *self.held_out.files.values()]

    @property
    def sources_to_scrub(self) -> list[str]:
        """The sources that `privacy` applies to in a run. Logs were scrubbed by `label`."""
        execution = self.execution
        return [*self.seed_dialogues, *self.held_out.files.values(), *execution.replay, *execution.live]

    @property
    def students(self) -> list[RespondentSettings]:
        return [*filter(None, [self.student]), *self.extra_students]

    @property
    def roles(self) -> dict[str, ModelSettings]:
        """Each language model that is in use, by its config key."""
        extras = {f"extra_students.{at}": role for at, role in enumerate(self.extra_students)}
        named = {"writer": self.writer, "teacher": self.teacher, "execution.model": self.execution.model}
        named |= {"student": self.student, **extras, "judge": self.judge}
        plays = self.trains_on_episodes or self.probes_with_episodes
        named |= {"environment.voice": self.environment.voice} if plays else {}
        return {
            key: role
            for key, role in named.items()
            if role and (not _is_idle(role) or (plays and key == "student"))
        }


def _is_idle(role: ModelSettings) -> bool:
    """Whether a model is set to answer nothing, and is neither trained nor examined."""
    fields = dict(role)
    return fields.get("share") == 0 and not (fields.get("train") or fields.get("exam_share"))
