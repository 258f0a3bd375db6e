"""What must be known before anything is uploaded: the keys and the personal data in the very files."""

import ipaddress
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from data_cards.hub.keys import Key, KeyFinder
from data_cards.hub.parquet import DatasetPart
from synth.drafts import TEMPLATE_WRITER
from synth.seeds.adoption import LOG_WRITER, SEED_WRITER
from toolchat.formats.fields import unquoted
from toolchat.privacy.finding import Finder, Found
from toolchat.privacy.settings import PrivacySettings
from toolchat.progress import track
from toolchat.records import Json
from toolchat.schemas import leaves

KINDS_SOUGHT = (
    *("email and IP addresses", "phone numbers", "card numbers", "IBANs", "street addresses", "coordinates"),
    *("birth dates", "passwords", "API keys", "postcodes", "identity and account numbers"),
)
"""For the card. A name is found only where it has a label, which is too little to vouch for."""
_TEXT_FILES = (".md", ".yaml", ".json", ".jinja", ".txt")
_SPOKEN = ("messages", "prompt", "completion", "chosen", "rejected", "description")
_RESERVED_ADDRESS = re.compile(r"[@.](?:example(?:\.(?:com|org|net))?|test|invalid)$", re.IGNORECASE)


class UploadScan:
    """Each find is kept with the first place that holds it."""

    def __init__(self, privacy: PrivacySettings) -> None:
        self.keys: dict[Key, str] = {}
        self.personal: dict[Found, str] = {}
        # A model that reads names would take hours over a large run.
        self._finder, self._kept = Finder(privacy.model_copy(update={"names_model": None})), privacy.keep
        self._key_finder, self._seen = KeyFinder(), set[int]()

    @property
    def personal_counts(self) -> dict[str, int]:
        return dict(Counter(each.kind for each in self.personal).most_common())

    def read_parts(self, folder: Path, parts: Sequence[DatasetPart]) -> None:
        """Dialogues come first, and a turn's or a pair's prompt then counts as its dialogue did."""
        for part in parts:
            for row in track(part.rows(folder), f"scanning {part.path}"):
                place = f"{part.path}, {row.get('id') or row['name']}"
                spoken = set(_texts([row.get(key) for key in _SPOKEN]))
                for text in self._new(_texts(row)):
                    self._find_keys(text, place, is_made_up=_is_made_up(row))
                    if text in spoken:
                        self._find_personal_data(text, place)

    def read_files(self, root: Path) -> None:
        for path in sorted(each for each in root.rglob("*") if each.suffix in _TEXT_FILES):
            text = path.read_text(encoding="utf-8")
            self._find_keys(text, path.relative_to(root).as_posix(), is_made_up=False)

    def _new(self, texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            if hash(text) not in self._seen:
                self._seen.add(hash(text))
                yield text

    def _find_keys(self, text: str, place: str, *, is_made_up: bool) -> None:
        for key in self._key_finder.in_text(text, is_made_up=is_made_up):
            self.keys.setdefault(key, place)

    def _find_personal_data(self, text: str, place: str) -> None:
        data = unquoted(text)
        for found in self._finder.in_data(data if isinstance(data, dict | list) else text):
            if found.text not in self._kept and not _is_nobodys(found):
                self.personal.setdefault(found, place)


def _texts(value: Any) -> Iterator[str]:
    return (each for _, each in leaves(value) if isinstance(each, str))


def _is_made_up(row: Json) -> bool:
    if "provenance" not in row:
        return row.get("source") in ("injected", "student", "label")
    provenance = unquoted(row["provenance"])
    is_imported = provenance["writer"] in (SEED_WRITER, LOG_WRITER, TEMPLATE_WRITER)
    return not is_imported and not {"replay", "live"} & set(provenance["results"])


def _is_nobodys(found: Found) -> bool:
    """Some domains and networks are set aside for examples."""
    if found.kind != "ip":
        return found.kind == "email" and bool(_RESERVED_ADDRESS.search(found.text))
    try:
        return not ipaddress.ip_address(found.text).is_global
    except ValueError:
        return False
