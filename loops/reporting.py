"""A run folder as the report and the cards get it, with nothing that tells of the user's machines."""

from itertools import zip_longest

from data_cards.report.page import report_page
from data_cards.report_data import Recipe, RecipeSource, ReportData, public_name
from loops.published_config import published
from loops.run.config import Config
from loops.run.folder import SETUP, RunFolder
from loops.run.imported_text import imports_of
from loops.run.stored_secrets import redactor_for
from loops.run.summary import summarise
from toolchat.errors import InputError
from toolchat.secrets.redaction import without_url_keys


def open_dossier(config: Config, folder: RunFolder) -> ReportData:
    """As of the last export, since a round that is under way has not reached `data/` or `model/`."""
    stored = folder.read_summary()
    exported = [each.round for each in stored.rounds if folder.export_stamp(each.round).exists()]
    if not exported:
        raise InputError(folder.root, "no round has finished yet", "Let the first one finish.")
    config = config.model_copy(update={"rounds": exported[-1]})
    unchanged = {key: getattr(stored, key) for key in ("review", "planned_rounds", "has_plateaued")}
    run, redact = summarise(config, folder).model_copy(update=unchanged), redactor_for(config, folder)
    return ReportData(redact(run), redact(_recipe(config, folder)), folder.data, redact)


def write_report(config: Config, folder: RunFolder) -> None:
    page = report_page(open_dossier(config, folder), folder.root.resolve().name)
    folder.outputs.write_lines(folder.report, [page])


def _recipe(config: Config, folder: RunFolder) -> Recipe:
    def source(role: str, name: str, declared: str = "") -> RecipeSource:
        shown = public_name(name)
        return RecipeSource(
            role=role, name=shown, licence=config.licenses.get(shown, without_url_keys(declared))
        )

    [index] = folder.stage(SETUP, "index").markers()
    catalogues = zip_longest(config.tools, index.facts.get("licences", ()), fillvalue="")
    imports = [source(found.role, found.source) for found in imports_of(config, folder)]
    models = {key.removesuffix(".model"): role.model for key, role in config.roles.items()}
    models |= {"reward backbone": config.reward.backbone, "embedder": config.embedder}
    return Recipe(
        sources=[*(source("catalogue", *each) for each in catalogues), *imports],
        models=[source(*each) for each in models.items()],
        config=published(config),
        choices=published(config, only_changed=True),
        kept_apart=list(map(public_name, config.evaluation_sources)),
    )
