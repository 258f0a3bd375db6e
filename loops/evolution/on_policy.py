"""Dialogues in the states that the student really reaches: takeovers, and its own best episodes.

The task's checks cannot judge the student's words, so the reward model does."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from scipy.special import expit

from loops.evolution.played_tasks import PlayedTask
from loops.settings.evolution import LabelCheckSettings
from reward.grading.actions import turn_for_reference
from reward.model.scores import RunScore
from synth.drafts import dialogue_id, with_provenance
from toolchat.records import Dialogue, LabelledEpisode, Provenance, Takeover, Turn


def on_policy_dialogues(
    played: Sequence[PlayedTask],
    takeovers: Iterable[Takeover],
    scores: Mapping[str, RunScore],
    settings: LabelCheckSettings,
    round: int,
) -> list[Dialogue]:
    """Return the takeovers, and the best episode of each task that it passes only sometimes.

    Each names its task's planned dialogue as its `parent`. `scores` are by episode."""
    episodes = {episode.id: (each, episode) for each in played for episode in each.episodes}
    found = []
    for takeover in (takeover for takeover in takeovers if takeover.episode_id in episodes):
        each, episode = episodes[takeover.episode_id]
        if _has_sound_words(episode, scores[episode.id], settings):
            found.append(with_provenance(takeover.dialogue, parent=each.dialogue_id, round=round))
    for each in (each for each in played if each.state == "borderline"):
        flawless = (episode for episode in each.episodes if episode.reward and episode.wrong_turn is None)
        sound = [episode for episode in flawless if _has_sound_words(episode, scores[episode.id], settings)]
        if best := max(sound, key=lambda episode: scores[episode.id].score, default=None):
            found.append(_as_dialogue(best, each, round))
    return list({dialogue.id: dialogue for dialogue in found}.values())


def _has_sound_words(episode: LabelledEpisode, score: RunScore, settings: LabelCheckSettings) -> bool:
    """Whether the reward model doubts none of the student's turns in words, before its wrong turn."""
    end = episode.wrong_turn or len(episode.messages)
    spoken = (turn for turn in score.turns if turn.turn < end and not episode.messages[turn.turn].calls)
    return all(expit(turn.score) >= settings.doubt_of_words for turn in spoken)


def _as_dialogue(episode: LabelledEpisode, played: PlayedTask, round: int) -> Dialogue:
    provenance = Provenance(
        round=round,
        origin=played.task.origin,
        parent=played.dialogue_id,
        writer=episode.author,
        teacher=episode.author,
        label_source="teacher",
        plan=episode.task_id,
        results=("world",),
        checks=("task", "reward_model"),
    )
    return Dialogue(
        id=dialogue_id(episode.tools, episode.messages),
        split="train",
        tools=episode.tools,
        messages=episode.messages,
        turns=tuple(turns_of(episode)),
        provenance=provenance,
    )


def turns_of(episode: LabelledEpisode) -> Iterator[Turn]:
    for at, message in enumerate(episode.messages):
        if message.is_target:
            yield turn_for_reference(message, episode.messages[:at], episode.tools, None)
