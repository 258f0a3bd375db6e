"""The `privacy` section of the config."""

from pathlib import Path

from pydantic import Field, field_validator

from toolchat.settings import Settings, Sources
from toolchat.text.patterns import search_pattern


class PrivacySettings(Settings):
    names_model: str | None = Field("dslim/bert-base-NER", min_length=1)
    """A token classifier that finds names in prose. `null` finds only those that some field gives."""
    phone_regions: list[str] = ["US", "GB", "DE", "FR", "IN", "BR"]
    """For numbers with no country code."""
    patterns: list[str] = []
    """Regular expressions for anything else to replace."""
    keep: list[str] = []
    """Values to leave as they are."""
    public: Sources = []
    """Public data sets, which are left as they are: Hub ids, or the names or paths of files and folders."""

    def is_public(self, source: str) -> bool:
        """Return whether `public` names a source. A Hub id covers its configs and splits."""
        if source.startswith(("mcp:", "python:")):  # A real tool is no data set.
            return False
        if source.startswith(tuple(f"{name}:" for name in self.public if "/" in name)):
            return True
        # A config's sources have been made absolute, so a relative path is matched from its end.
        paths = (
            tuple(part for part in Path(name).expanduser().parts if part != "..") for name in self.public
        )
        return any(parts and Path(source).parts[-len(parts) :] == parts for parts in paths)

    @field_validator("patterns")
    @classmethod
    def _check_patterns(cls, patterns: list[str]) -> list[str]:
        try:
            for pattern in patterns:
                search_pattern(pattern)
        except ValueError as error:
            raise ValueError(f"should hold regular expressions ({error})") from error
        return patterns

    @field_validator("phone_regions")
    @classmethod
    def _check_regions(cls, regions: list[str]) -> list[str]:
        from phonenumbers import SUPPORTED_REGIONS

        if not regions or not SUPPORTED_REGIONS.issuperset(regions):
            raise ValueError("should hold two-letter country codes, such as US or GB")
        return regions
