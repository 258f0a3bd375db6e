"""Export critique tasks, train a generative critic on them, and measure any critic."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolchat.errors import InputError
from toolhone.api.inputs import pairs_in, settings_in, show_rejects, training_pairs_in, training_source

if TYPE_CHECKING:
    from reward.critic.evaluation import CriticEvaluation
    from reward.critic.training import CriticTraining
    from reward.preferences import Preference
    from toolchat.records import Reject

_MARK = "critic.json"


def export_critiques(pairs: str | Path, out: str | Path) -> int:
    """Returns the number of tasks, which is two for each pair."""
    from reward.critic.tasks import task_rows
    from toolhone.api.outputs import check_output, write_rows

    check_output(Path(out), [pairs := training_source(pairs, "pairs")])
    usable = _usable(*training_pairs_in(pairs))
    write_rows(Path(out), (row for pair in usable for row in task_rows(pair)))
    return 2 * len(usable)


def critique_reward(completions: Sequence[Any], answer: Sequence[str], **_: Any) -> list[float | None]:
    """The reward function of those tasks, for TRL's `GRPOTrainer`."""
    from reward.critic import tasks

    return tasks.critique_reward(completions, answer)


def train_critic(
    pairs: str | Path, out: str | Path, *, config: str | Path | None = None, overrides: Sequence[str] = ()
) -> "CriticTraining":
    """Teach `critic.model` to judge two replies and explain its verdict."""
    from loops.run.edits import OutputWriter
    from toolchat.models.availability import check_chat_model
    from toolhone.api.outputs import check_model_folder

    settings = settings_in(config, overrides)
    if settings.critic.base_url or settings.critic.distilabel:
        raise InputError("critic", "a model behind a server cannot be trained", "Name a Hub id or a folder.")
    work = check_model_folder(Path(out), _MARK, [pairs, config, settings.critic.model])
    usable = _usable(*training_pairs_in(pairs, settings.evaluation_sources))
    check_chat_model(settings.critic, "critic.model")

    from reward.critic import training

    with OutputWriter(work).writing_folder(Path(out).resolve()) as folder:
        done = training.train_critic(usable, settings.critic, settings.seed, work, folder)
        (folder / _MARK).write_text(done.model_dump_json())
    return done


def evaluate_critic(
    pairs: str | Path, *, config: str | Path | None = None, overrides: Sequence[str] = ()
) -> "CriticEvaluation":
    """How often `critic.model` picks the chosen reply."""
    from reward.critic import evaluation
    from toolchat.models.availability import check_chat_model
    from toolchat.models.client import ModelClient
    from toolchat.models.spending import Meter, Usage

    settings, usable = settings_in(config, overrides), _usable(*pairs_in(pairs))
    check_chat_model(settings.critic, "critic")
    with ModelClient(Meter(settings.budget, Usage())):
        return evaluation.evaluate_critic(usable, settings.critic)


def _usable(pairs: list["Preference"], rejects: list["Reject"]) -> list["Preference"]:
    show_rejects(rejects)
    return pairs
