"""Export critique tasks, train a generative critic on them, and measure any critic."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolchat.errors import InputError
from toolhone.api.inputs import (
    load_command_config,
    print_rejects,
    read_pairs,
    training_source,
)
from toolhone.api.outputs import check_model_folder, check_output, write_rows

if TYPE_CHECKING:
    from reward.critic.evaluation import CriticEvaluation
    from reward.critic.training import CriticTraining

_MANIFEST = "critic.json"


def export_critiques(pairs: str | Path, out: str | Path) -> int:
    """Write each pair as two critique tasks, one in each order, and return how many were written."""
    from reward.critic.tasks import task_rows

    check_output(Path(out), [pairs := training_source(pairs, "pairs")])
    usable, rejects = read_pairs(pairs, for_training=True)
    print_rejects(rejects)
    write_rows(Path(out), (row for pair in usable for row in task_rows(pair)))
    return 2 * len(usable)


def critique_reward(completions: Sequence[Any], answer: Sequence[str], **_: Any) -> list[float | None]:
    """Return the reward of each critique. This is the reward function to give TRL's `GRPOTrainer`."""
    from reward.critic import tasks

    return tasks.critique_reward(completions, answer)


def train_critic(
    pairs: str | Path, out: str | Path, *, config: str | Path | None = None, overrides: Sequence[str] = ()
) -> "CriticTraining":
    """Train `critic.model` to judge two replies and explain its verdict."""
    from loops.run.edits import OutputWriter
    from toolchat.models.availability import check_chat_model

    settings = load_command_config(config, overrides)
    if settings.critic.base_url or settings.critic.distilabel:
        raise InputError("critic", "a model behind a server cannot be trained", "Name a Hub id or a folder.")
    work = check_model_folder(Path(out), _MANIFEST, [pairs, config, settings.critic.model])
    usable, rejects = read_pairs(pairs, for_training=True, evaluation_sources=settings.evaluation_sources)
    print_rejects(rejects)
    check_chat_model(settings.critic, "critic.model")

    from reward.critic import training

    with OutputWriter(work).writing_folder(Path(out).resolve()) as folder:
        result = training.train_critic(usable, settings.critic, settings.seed, work, folder)
        (folder / _MANIFEST).write_text(result.model_dump_json())
    return result


def evaluate_critic(
    pairs: str | Path, *, config: str | Path | None = None, overrides: Sequence[str] = ()
) -> "CriticEvaluation":
    """Measure how often `critic.model` picks the chosen reply of a pair."""
    from reward.critic import evaluation
    from toolchat.models.availability import check_chat_model
    from toolchat.models.client import ModelClient
    from toolchat.models.spending import Meter, Usage

    settings = load_command_config(config, overrides)
    usable, rejects = read_pairs(pairs)
    print_rejects(rejects)
    check_chat_model(settings.critic, "critic")
    with ModelClient(Meter(settings.budget, Usage())):
        return evaluation.evaluate_critic(usable, settings.critic)
