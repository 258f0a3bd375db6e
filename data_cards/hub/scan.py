"""Scan the files that are about to be uploaded for API keys and personal data."""

import ipaddress
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from detect_secrets.filters.heuristic import is_potential_uuid

from data_cards.hub.parquet import DatasetPart
from synth.drafts import TEMPLATE_WRITER
from synth.seeds.adoption import LOG_WRITER, SEED_WRITER
from synth.world.folder import read_rows
from synth.world.paths import PHRASEBOOK_FILE
from toolchat.formats.fields import decode_if_json
from toolchat.identity import content_id
from toolchat.privacy.finding import PersonalDataFinder, PersonalValue
from toolchat.privacy.settings import PrivacySettings
from toolchat.progress import track
from toolchat.records import Json
from toolchat.schemas import leaves
from toolchat.secrets.finding import in_environment
from toolchat.secrets.issuers import issued_keys, looks_real

KINDS_SOUGHT = (
    *("email and IP addresses", "phone numbers", "card numbers", "IBANs", "street addresses", "coordinates"),
    *("birth dates", "passwords", "API keys", "postcodes", "identity and account numbers"),
)
"""For the card. Names are not listed, since the scan finds only those that have a label."""
_TEXT_FILES = (".md", ".yaml", ".json", ".jinja", ".txt")
_CONVERSATION_COLUMNS = ("messages", "prompt", "completion", "chosen", "rejected", "description")
_RESERVED_ADDRESS = re.compile(r"(?i)[@.](?:example(?:\.(?:com|org|net))?|test|invalid)(?:[}\]][^@]*)?$")
"""In a malformed call, an address may run on into the closing braces."""


_LABELLED_SECRET = re.compile(
    r"""(?:(?:api[_ -]?key|secret(?:[_ ]?key)?|(?:access|auth|refresh)[_ -]?token|password)"""
    r"""[\\"']*(?:\s*[:=]| is)|\bbearer)\s*[\\"']*([\w+/.=-]{20,})""",
    re.IGNORECASE,
)


class Key(NamedTuple):
    kind: str
    text: str

    @property
    def fingerprint(self) -> str:
        """Return a short hash that names this key in messages, without revealing it."""
        return content_id(self.text)[:8]


class UploadScan:
    """The keys and personal data found so far, each with the first place that holds it."""

    def __init__(self, privacy: PrivacySettings) -> None:
        self.keys: dict[Key, str] = {}
        self.personal: dict[PersonalValue, str] = {}
        # A model that reads names would take hours over a large run.
        self._finder = PersonalDataFinder(privacy.model_copy(update={"names_model": None}))
        self._allowed = privacy.keep
        self._environment_keys, self._seen = in_environment(), set[int]()

    @property
    def personal_counts(self) -> dict[str, int]:
        return dict(Counter(found.kind for found in self.personal).most_common())

    def read_parts(self, folder: Path, parts: Sequence[DatasetPart]) -> None:
        """Scan the Parquet files for keys and personal data.

        Each distinct text is scanned once. Dialogues come first, so a pair's prompt is treated as its
        dialogue was.
        """
        for part in parts:
            for row in track(part.rows(folder), f"scanning {part.path}"):
                place = f"{part.path}, {row.get('id') or row['name']}"
                conversation = set(_strings_in([row.get(key) for key in _CONVERSATION_COLUMNS]))
                for text in self._unseen(_strings_in(row)):
                    self.find_keys(text, place, is_made_up=_is_synthetic(row))
                    if text in conversation:
                        self._find_personal_data(text, place)

    def read_environment(self, folder: Path, *, is_made_up: bool) -> None:
        """Scan a world and its tasks. Its records may hold imported values that no dialogue shows."""
        for path in sorted(folder.rglob("*.jsonl")):
            place = path.relative_to(folder.parent).as_posix()
            has_values = path.parent.name == "records" or path.parent == folder
            for text in self._unseen(_strings_in(read_rows(path))):
                self.find_keys(
                    text, place, is_made_up=is_made_up and (has_values or path.name == PHRASEBOOK_FILE)
                )
                if has_values and not is_made_up:
                    self._find_personal_data(text, place)

    def read_files(self, root: Path) -> None:
        """Scan the text files under `root`, such as cards and configs, for keys."""
        for path in sorted(file for file in root.rglob("*") if file.suffix in _TEXT_FILES):
            text = path.read_text(encoding="utf-8")
            self.find_keys(text, path.relative_to(root).as_posix(), is_made_up=False)

    def _unseen(self, texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            if hash(text) not in self._seen:
                self._seen.add(hash(text))
                yield text

    def find_keys(self, text: str, place: str, *, is_made_up: bool) -> None:
        """Record the likely real keys in a text: the environment's own, known formats, and labelled secrets.

        In made-up text a label proves nothing, since the world fills fields such as `client_secret` at
        random.
        """
        keys = [Key(f"copy of ${name}", key) for key, name in self._environment_keys.items() if key in text]
        keys += [Key(kind, key) for kind, key in issued_keys(text)]
        for value in () if is_made_up else _LABELLED_SECRET.findall(text):
            if re.search(r"\d", value) and looks_real(value) and not is_potential_uuid(value):
                keys.append(Key("secret, by its field's name", value))
        for found in keys:
            self.keys.setdefault(found, place)

    def _find_personal_data(self, text: str, place: str) -> None:
        """Record each personal value in the text, unless it is allowed or reserved for examples."""
        data = decode_if_json(text)
        for found in self._finder.in_data(data if isinstance(data, dict | list) else text):
            if found.text not in self._allowed and not _is_reserved_address(found):
                self.personal.setdefault(found, place)


def _strings_in(value: Any) -> Iterator[str]:
    return (leaf for _, leaf in leaves(value) if isinstance(leaf, str))


def _is_synthetic(row: Json) -> bool:
    """Whether toolhone made up all of a row's text, with nothing imported and no real tool result."""
    if "provenance" not in row:
        return row.get("source") in ("injected", "student", "label")
    provenance = decode_if_json(row["provenance"])
    is_imported = provenance["writer"] in (SEED_WRITER, LOG_WRITER, TEMPLATE_WRITER)
    return not is_imported and not {"replay", "live"} & set(provenance["results"])


def _is_reserved_address(found: PersonalValue) -> bool:
    """Whether this email or IP address is private or reserved for examples, and so names nobody."""
    if found.kind != "ip":
        return found.kind == "email" and bool(_RESERVED_ADDRESS.search(found.text))
    try:
        return not ipaddress.ip_address(found.text).is_global
    except ValueError:
        return False
