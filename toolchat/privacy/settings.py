"""The `privacy` section of the config."""

import re

from pydantic import Field, field_validator

from toolchat.settings import Settings


class PrivacySettings(Settings):
    names_model: str | None = Field("dslim/bert-base-NER", min_length=1)
    """A token classifier that finds names in prose. `null` finds only those that some field gives."""
    phone_regions: list[str] = ["US", "GB", "DE", "FR", "IN", "BR"]
    """For numbers with no country code."""
    patterns: list[str] = []
    """Regular expressions for anything else to replace."""
    keep: list[str] = []
    """Values to leave as they are."""

    @field_validator("patterns")
    @classmethod
    def _compile(cls, patterns: list[str]) -> list[str]:
        try:
            for pattern in patterns:
                re.compile(pattern)
        except re.error as error:
            raise ValueError(f"should hold regular expressions ({error})") from error
        return patterns

    @field_validator("phone_regions")
    @classmethod
    def _are_regions(cls, regions: list[str]) -> list[str]:
        from phonenumbers import SUPPORTED_REGIONS

        if not regions or not SUPPORTED_REGIONS.issuperset(regions):
            raise ValueError("should hold two-letter country codes, such as US or GB")
        return regions
