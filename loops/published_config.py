"""The settings that a card or a published config may show. A text that is not listed here is left out."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, get_origin

from data_cards.report_data import public_name
from toolchat.records import Json
from toolchat.settings import Settings

ANY_SERVER = "http://localhost:8000/v1"

_AS_WRITTEN = """system_prompt licenses grow.domain plan.actions plan.personas plan.events perturb.kinds
    perturb.severities writer.tones writer.languages execution.allow privacy.phone_regions
    distilabel.llm""".split()
_BY_NAME = """tools overlay policy seed_dialogues logs embedder model held_out.validation_file
    held_out.test_file execution.replay execution.live verify.decontaminate grading.entailment_model
    reward.backbone privacy.names_model privacy.public""".split()
_SHOWN_AS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(_AS_WRITTEN, lambda value: value),
    **dict.fromkeys(
        _BY_NAME,
        lambda names: public_name(names) if isinstance(names, str) else list(map(public_name, names)),
    ),
    "base_url": lambda _: ANY_SERVER,
}
"""By the end of a dotted key."""


def published(settings: Settings, *, only_changed: bool = False) -> Json:
    """Return the numbers, switches and fixed choices, and the listed texts."""
    return dict(_entries(settings, settings.model_dump(exclude_defaults=only_changed), ""))


def _entries(settings: Settings, dumped: Json, section: str) -> Iterator[tuple[str, Any]]:
    for name, plain in dumped.items():
        value, kind = getattr(settings, name), type(settings).model_fields[name].annotation
        if isinstance(value, Settings):
            yield name, dict(_entries(value, plain, name))
        elif value and isinstance(value, list) and isinstance(value[0], Settings):
            yield name, [dict(_entries(*pair, name)) for pair in zip(value, plain, strict=True)]
        elif isinstance(value, int | float | None) or get_origin(kind) is Literal:
            yield name, plain
        elif show := _SHOWN_AS.get(f"{section}.{name}") or _SHOWN_AS.get(name):
            yield name, show(plain)
