"""The secrets that an earlier version stored in a run's shards. They are masked in its outputs."""

from loops.run.config import Config
from loops.run.folder import SETUP, RunFolder
from loops.run.secret_settings import credentials_in
from loops.run.tables import TOOLS
from toolchat.secrets.finding import is_distinctive
from toolchat.secrets.redaction import Redactor
from toolchat.secrets.tools import without_credentials


def redactor_for(config: Config, folder: RunFolder) -> Redactor:
    """Return a redactor that masks the credentials in a run's config and in its stored tools."""
    return Redactor(
        [*keys_in_catalogue(folder), *filter(is_distinctive, credentials_in(config.model_dump()))]
    )


def keys_in_catalogue(folder: RunFolder) -> set[str]:
    """Return the credentials that the run's stored tools hold as defaults or examples."""
    return {key for tool in folder.table(SETUP, TOOLS) for key in without_credentials(tool)[1]}
