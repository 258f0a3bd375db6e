"""The consent model, loaded when a claim is first new to this machine."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reward.grading.consent.claims import Claim
from toolchat.errors import InputError
from toolchat.identity import content_id

BASE_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
BASE_REVISION = "b5113eb38ab63efdd7f280f8c144ea8b13f978ce"
ADAPTER = Path(__file__).with_name("adapter")
_BASE_FILES = ("config.json", "tokenizer.json", "model.safetensors")


class Reading(NamedTuple):
    """The probabilities that a premise entails a hypothesis, leaves it open, and contradicts it."""

    entailment: float
    neutral: float
    contradiction: float


def classify_claim(claim: Claim) -> Reading:
    """Return the NLI probabilities of a claim. They are cached on disk, as every stage asks the same."""
    readings, key = _stored_readings(), content_id(*claim)
    if key not in readings:
        readings[key] = Reading(*(round(share, 3) for share in _network()(claim)))
        with suppress(OSError), _readings_file().open("a", encoding="ascii") as file:
            file.write("\n" + json.dumps([key, *readings[key]]))
    return readings[key]


def fetch_consent_model() -> Path:
    """Return the folder of the base model, which is downloaded once."""
    from huggingface_hub import hf_hub_download

    from toolchat.models.availability import HUB_ERRORS

    try:
        files = [hf_hub_download(BASE_MODEL, name, revision=BASE_REVISION) for name in _BASE_FILES]
    except HUB_ERRORS as error:
        command = f"hf download {BASE_MODEL} {' '.join(_BASE_FILES)} --revision {BASE_REVISION}"
        remedy = f"With a connection, run `{command}`."
        raise InputError("the consent model", f"{BASE_MODEL} could not be fetched", remedy) from error
    return Path(files[0]).parent


def load_consent_model() -> None:
    _network()


def release_consent_model() -> None:
    _network.cache_clear()


@cache
def _network() -> Callable[[Claim], list[float]]:
    """Load the consent model once, as a function from a claim to its three probabilities."""
    from reward.grading.consent.network import load_adapted

    return load_adapted(fetch_consent_model(), ADAPTER)


@cache
def _readings_file() -> Path:
    """Return the path of the disk cache of readings, which is named after the adapter's weights."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    version = hashlib.sha256((ADAPTER / "adapter_model.safetensors").read_bytes()).hexdigest()[:16]
    folder = Path(HF_ASSETS_CACHE) / "toolhone"
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder / f"consent-{version}.jsonl"


@cache
def _stored_readings() -> dict[str, Reading]:
    """Load the disk cache of readings, by the hash of each claim."""
    readings = {}
    with suppress(OSError), _readings_file().open("rb") as file:
        for line in file:
            with suppress(ValueError, TypeError):  # Another process was stopped in mid-line.
                key, *shares = json.loads(line)
                readings[key] = Reading(*shares)
    return readings
