"""A run folder as the report and the cards get it, with nothing that tells of the user's machines."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from data_cards.dossier import Dossier, Recipe, Source, public_name
from data_cards.report import report_page
from loops.config import Config
from loops.files import write_lines
from loops.folder import SETUP, RunFolder
from loops.summary import summarise
from toolchat.errors import InputError

_ANY_SERVER = "http://localhost:8000/v1"
_PROSE = ("system_prompt", "patterns", "keep", "licenses")


def open_dossier(config: Config, folder: RunFolder) -> Dossier:
    """As of the last export, since a round that is under way has not reached `data/` or `model/`."""
    stored = folder.read_summary()
    exported = [each.round for each in stored.rounds if folder.export_stamp(each.round).exists()]
    if not exported:
        raise InputError(folder.root, "no round has finished yet", "Let the first one finish.")
    config = config.model_copy(update={"rounds": exported[-1]})
    unchanged = {key: getattr(stored, key) for key in ("review", "planned_rounds", "has_plateaued")}
    return Dossier(
        summarise(config, folder).model_copy(update=unchanged), _recipe(config, folder), folder.data
    )


def write_report(config: Config, folder: RunFolder) -> None:
    write_lines(folder.report, [report_page(open_dossier(config, folder), folder.root.resolve().name)])


def _recipe(config: Config, folder: RunFolder) -> Recipe:
    def source(role: str, name: str, declared: str = "") -> Source:
        shown = public_name(name)
        return Source(role=role, name=shown, licence=config.licenses.get(shown, declared))

    [index] = folder.stage(SETUP, "index").markers()
    catalogues = zip_longest(config.tools, index.facts.get("licences", ()), fillvalue="")
    imports = [source(role, name) for role, name in _imports(config)]
    models = {key.removesuffix(".model"): role.model for key, role in config.roles.items()}
    models |= {"reward backbone": config.reward.backbone, "embedder": config.embedder}
    private = {"review": {"dataset", "workspace"}}
    return Recipe(
        sources=[*(source("catalogue", *each) for each in catalogues), *imports],
        models=[source(*each) for each in models.items()],
        config=_without_places(config.model_dump(exclude=private)),
        choices=_without_places(config.model_dump(exclude=private, exclude_defaults=True)),
        kept_apart=list(map(public_name, config.evaluation_sources)),
        has_imported_text=bool(imports),
    )


def _imports(config: Config) -> Iterator[tuple[str, str]]:
    yield from (("seed dialogues", each) for each in config.seed_dialogues)
    yield from [("labelled logs", config.logs)] if config.logs else []
    yield from ((f"{split} set", path) for split, path in config.held_out.files.items())
    yield from (("tool results", each) for each in (*config.execution.replay, *config.execution.live))


def _without_places(value: Any, key: str = "") -> Any:
    if key in _PROSE or not value:
        return value
    if key == "base_url":
        return _ANY_SERVER
    if isinstance(value, dict):
        return {name: _without_places(child, name) for name, child in value.items()}
    if isinstance(value, list):
        return [_without_places(child) for child in value]
    return public_name(value) if isinstance(value, str) else value
