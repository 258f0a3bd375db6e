"""Checks that a named model can be used, and its download, before any work starts."""

from pathlib import Path

import httpx2
from huggingface_hub import hf_hub_download, is_offline_mode, snapshot_download
from huggingface_hub.errors import GatedRepoError

from toolchat.errors import InputError
from toolchat.formats.dialogues.sources import is_hub_id
from toolchat.models.chat import ModelSettings
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.server import check_servers
from toolchat.progress import console
from toolchat.secrets.placeholders import check_no_placeholder

_OTHER_FORMATS = [
    "onnx/*",
    "openvino/*",
    "original/*",
    "runs/*",
    "consolidated*",
    "*.onnx",
    "*.h5",
    "*.msgpack",
    "*.ot",
    "*.gguf",
]
_PICKLED = "pytorch_model*"
HUB_ERRORS = (OSError, ValueError, httpx2.HTTPError)
"""A proxy's refusal, or a download that breaks off, arrives as the HTTP client's own error."""


def check_model(name: str, place: str) -> None:
    """Raise `InputError` unless `name` is a model's folder or an accessible model on the Hub."""
    if Path(name).is_dir():
        if not any((Path(name) / file).exists() for file in ("config.json", "modules.json")):
            raise InputError(place, f"the folder {name} holds no model", "Name the folder with config.json.")
        return
    try:
        hf_hub_download(name, "config.json")
    except GatedRepoError as error:
        remedy = "Accept its terms on the Hub, and set HF_TOKEN."
        raise InputError(place, f"the model {name} is gated", remedy) from error
    except HUB_ERRORS as error:
        cause = f"the model {name} is not a folder, and was not found on the Hugging Face Hub"
        remedy = "Check its name (OWNER/MODEL) and your connection; a private model needs HF_TOKEN."
        raise InputError(place, cause, remedy) from error


def fetch_model(name: str, place: str, *, is_whole: bool = False) -> None:
    """Download a model into the Hub's cache. Unless `is_whole`, skip other formats of its weights."""
    if Path(name).is_dir() or is_offline_mode():
        return
    try:
        with console.status(f"fetching {name}"):
            spare = [] if is_whole else [*_OTHER_FORMATS, _PICKLED]
            folder = Path(snapshot_download(name, ignore_patterns=spare))
            if not any(folder.glob("*.safetensors")):
                snapshot_download(name, allow_patterns=_PICKLED)
    except HUB_ERRORS as error:
        remedy = (
            "Check your connection and the space in HF_HOME. If it is there already, set HF_HUB_OFFLINE=1."
        )
        raise InputError(place, f"{name} could not be fetched: {error!s:.300}", remedy) from error


def model_folder(name: str, required_file: str) -> Path:
    """Return a model's local folder. A Hub id is downloaded, if it has `required_file`."""
    repo, _, revision = name.partition("@")
    if Path(name).exists() or not is_hub_id(repo):
        return Path(name)
    try:
        hf_hub_download(repo, required_file, revision=revision or None)
        return Path(snapshot_download(repo, revision=revision or None))
    except HUB_ERRORS as error:
        cause = f"this is not a folder, and the Hugging Face Hub has no such model with a {required_file}"
        remedy = "Check its name and your connection; a private model needs HF_TOKEN."
        raise InputError(name, cause, remedy) from error


def check_chat_model(settings: ModelSettings, place: str, *, runs_here: bool = True) -> None:
    """Raise an error unless the chat model can be asked. Its size matters only if it `runs_here`."""
    check_no_placeholder(settings.model_dump(), place.rpartition(".")[0] or place)
    if settings.distilabel:
        from toolchat.models.distilabel import build_llm

        build_llm(settings.distilabel, place)
        return
    if settings.base_url:
        check_servers(settings, place)
        return
    check_model(settings.model, place)
    ChatTemplate(settings, place)

    from toolchat.models.engine.weights import check_loadable

    check_loadable(settings, place, runs_here=runs_here)
