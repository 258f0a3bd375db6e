"""Stops the work early when the token limit cuts off all of a model's replies."""

from collections.abc import Callable, Generator, Sequence

from toolchat.errors import WorkError
from toolchat.identity import content_id
from toolchat.models.chat import ChatModel, ChatResult, Completion, ModelSettings, Request


class CutOffWatch:
    """Counts one model's cut-off replies until the first whole one, which shows that its limit can do.

    So a small model that rambles on some prompts is never stopped."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._cut_off: dict[str, Completion] = {}
        self._has_whole_reply = False

    @property
    def is_tripped(self) -> bool:
        limit = self._settings.cut_off_limit
        return limit is not None and not self._has_whole_reply and len(self._cut_off) >= limit

    def count(self, request: Request, result: ChatResult) -> None:
        """Take note of a result. A choice is read from its first token, so its end does not matter."""
        if self._has_whole_reply or request.choices or not isinstance(result, Completion):
            return
        if result.cut_off:
            self._cut_off[content_id(request)] = result
        else:
            self._has_whole_reply = True

    def check(self) -> None:
        """Raise `WorkError`, with the setting to change, if too many replies are cut off."""
        if not self.is_tripped:
            return
        replies = [result.message for result in list(self._cut_off.values())]
        remedy = f"Raise its {_limit_setting(self._settings)}"
        if all(reply.reasoning or not (reply.content or reply.attempts_call) for reply in replies):
            remedy += ", since it spends them on reasoning, or turn that off in its extra_body"
        raise WorkError(
            f"All {len(replies)} replies of {self._settings.model} ran out of tokens. {remedy}. "
            "To go on without these replies, set its cut_off_limit to null."
        )


class WatchedModel:
    """A `ChatModel` that starts no request while the watch is tripped, and raises if it stays so."""

    def __init__(self, model: ChatModel, watch: CutOffWatch) -> None:
        self.settings, self._model, self._watch = model.settings, model, watch

    def complete(
        self, requests: Sequence[Request], may_start: Callable[[int], bool]
    ) -> Generator[tuple[int, ChatResult]]:
        waiting, was_held_back = dict(enumerate(requests)), False

        def admit(at: int) -> bool:
            nonlocal was_held_back
            was_held_back |= self._watch.is_tripped
            return not self._watch.is_tripped and may_start(positions[at])

        while waiting:
            positions, was_held_back = list(waiting), False
            for at, result in self._model.complete(list(waiting.values()), admit):
                self._watch.count(waiting.pop(positions[at]), result)
                yield positions[at], result
            self._watch.check()
            # A whole reply that was still in flight may have cleared the watch, after the model gave up.
            if not was_held_back:
                return

    def close(self) -> None:
        self._model.close()


def _limit_setting(settings: ModelSettings) -> str:
    """Return the name of the setting that limits this model's replies."""
    if settings.distilabel:
        name = "max_tokens" if "max_tokens" in settings.distilabel.generate else "max_new_tokens"
        return f"distilabel.generate.{name}"
    if key := settings.extra_limit_key:
        return f"extra_body.{key} from {settings.extra_body[key]}"
    return f"max_tokens from {settings.max_tokens}"
