"""A run folder as the report and the cards get it, with nothing that tells of the user's machines."""

from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import Any, Literal, get_origin

from data_cards.report.page import report_page
from data_cards.report_data import Recipe, RecipeSource, ReportData, public_name
from loops.run.config import Config
from loops.run.folder import SETUP, RunFolder
from loops.run.imported_text import imports_of
from loops.run.round import Round
from loops.run.stored_secrets import redactor_for
from loops.stages import index
from loops.summary import summarise
from synth.wording.phrasebook import Phrasebook
from synth.world.folder import read_answers
from toolchat.errors import InputError
from toolchat.records import Json
from toolchat.secrets.redaction import without_url_keys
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


def load_report_data(config: Config, folder: RunFolder) -> ReportData:
    """Return what the report and the cards show, as of the last export and without secrets."""
    stored = folder.read_summary()
    exported = [record.round for record in stored.rounds if folder.export_stamp(record.round).exists()]
    if not exported:
        raise InputError(folder.root, "no round has finished yet", "Let the first one finish.")
    config = config.model_copy(update={"rounds": exported[-1]})
    unchanged = {key: getattr(stored, key) for key in ("review", "planned_rounds", "has_plateaued")}
    run, redact = summarise(config, folder).model_copy(update=unchanged), redactor_for(config, folder)
    return ReportData(redact(run), redact(_recipe(config, folder)), folder.data, redact)


def write_report(config: Config, folder: RunFolder) -> None:
    page = report_page(load_report_data(config, folder), folder.root.resolve().name)
    folder.outputs.write_lines(folder.report, [page])


def _recipe(config: Config, folder: RunFolder) -> Recipe:
    """Return how the run was made: its sources, models and licences, and the settings that may be shown."""

    def source(role: str, name: str, declared: str = "") -> RecipeSource:
        shown = public_name(name)
        return RecipeSource(
            role=role, name=shown, licence=config.licenses.get(shown, without_url_keys(declared))
        )

    indexed = index.STAGE.read_metrics(Round(config, folder, SETUP))
    catalogues = zip_longest(config.tools, indexed.licences if indexed else (), fillvalue="")
    imports = [source(found.role, found.source) for found in imports_of(config, folder)]
    models = [(key.removesuffix(".model"), role.model) for key, role in config.roles.items()]
    # A world that was built beforehand holds the words of a writer that this config need not name.
    writers = [wording.model for wording in Phrasebook.read(folder.world).wordings]
    writers += [answer.model for answer in read_answers(folder.world).values()]
    models += [("writer", model) for model in dict.fromkeys(writers) if model]
    models += [("reward backbone", config.reward.backbone)] if config.reward else []
    models.append(("embedder", config.embedder))
    return Recipe(
        sources=[*(source("catalogue", *each) for each in catalogues), *imports],
        models=[source(*fields) for fields in dict.fromkeys(models)],
        config=published(config),
        choices=published(config, only_changed=True),
        kept_apart=list(map(public_name, config.evaluation_sources)),
    )


def published(settings: Settings, *, only_changed: bool = False) -> Json:
    """Return the numbers, switches and fixed choices, and the listed texts."""
    return dict(_publishable_entries(settings, settings.model_dump(exclude_defaults=only_changed), ""))


def _publishable_entries(settings: Settings, dumped: Json, section: str) -> Iterator[tuple[str, Any]]:
    """Yield each key of a section that may be published, with its value as it is shown."""
    for name, plain in dumped.items():
        value, kind = getattr(settings, name), type(settings).model_fields[name].annotation
        if isinstance(value, Settings):
            yield name, dict(_publishable_entries(value, plain, name))
        elif value and isinstance(value, list) and isinstance(value[0], Settings):
            yield name, [dict(_publishable_entries(*pair, name)) for pair in zip(value, plain, strict=True)]
        elif isinstance(value, int | float | None) or get_origin(kind) is Literal:
            yield name, plain
        elif show := _SHOWN_AS.get(f"{section}.{name}") or _SHOWN_AS.get(name):
            yield name, show(plain)
