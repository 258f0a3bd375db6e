"""The copy of its config that a run keeps for its workers and for later commands. It holds no secret."""

from pathlib import Path

from pydantic import ValidationError

from loops.run.config import Config
from loops.run.files import write_lines
from loops.run.folder import RunFolder
from loops.run.migrations import migrate_config
from loops.run.secret_settings import private_values, with_secrets, without_secrets
from toolchat.errors import InputError
from toolchat.formats.documents import dump_yaml
from toolchat.formats.settings import explain_invalid_setting, read_mapping
from toolchat.progress import console


def save_config(config: Config, folder: RunFolder) -> None:
    """Write the run's `config.yaml`, with placeholders for secrets unless it is their only copy."""
    settings, path = without_secrets(config.model_dump()), folder.config
    is_only_copy = config.secrets_from and Path(config.secrets_from).resolve() == path.resolve()
    if is_only_copy:
        # With no name in it, a copy of this folder reads its own file.
        settings = with_secrets(settings) | {"secrets_from": None}
        console.print(
            f"{path} holds values that may be secret. They stay, since no other file is known to have them. "
            "Resume from a config of your own, and they are taken out."
        )
    if path.exists() and not folder.outputs.has_written(path):  # Earlier versions saved every value.
        if is_only_copy:
            write_lines(path, [dump_yaml(settings)])
            return
        if private_values(earlier := read_mapping(path)):
            write_lines(path, [dump_yaml(without_secrets(earlier))])
    folder.outputs.write_lines(path, [dump_yaml(settings)])


def read_stored_config(folder: RunFolder) -> Config:
    """Return a run's saved config as it is stored, with placeholders for its secrets."""
    try:
        return Config.model_validate(migrate_config(read_mapping(folder.config)))
    except ValidationError as error:
        raise InputError(folder.config, *explain_invalid_setting(Config, error)[1:]) from None


def read_saved_config(folder: RunFolder) -> Config:
    """Return a run's saved config, with its secrets read again from the environment or the user's config."""
    return Config.model_validate(with_secrets(read_stored_config(folder).model_dump()))


def is_saved(config: Config, folder: RunFolder) -> bool:
    """Return whether these are the settings that the folder's workers read."""
    saved = read_stored_config(folder)
    ours, theirs = (
        without_secrets(settings.model_dump(exclude={"secrets_from"})) for settings in (config, saved)
    )
    return ours == theirs
