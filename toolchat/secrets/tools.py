"""A tool without the credentials that its source gives as defaults or examples."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from toolchat.formats.keywords import map_subschemas
from toolchat.records import Json, Tool
from toolchat.schemas import leaves
from toolchat.secrets import finding
from toolchat.secrets.issuers import issued_keys
from toolchat.secrets.redaction import Redactor

_LITERALS = ("default", "const", "examples", "example", "x-example", "enum")


def without_credentials(tool: Tool, declared: Container[str] = ()) -> tuple[Tool, set[str]]:
    """Return the tool without credentials in its defaults and examples, and the distinctive ones dropped.

    Its arguments stay, so values are made up for them. `declared` has the names, in small letters, of
    those that the source calls credentials."""
    remover = _CredentialRemover(tool, declared)
    cleaned = remover.cleaned()
    if remover.keys:  # An earlier description or example may repeat a key that was found later.
        cleaned = remover.cleaned()
    return cleaned, remover.keys


@dataclass
class _CredentialRemover:
    tool: Tool
    declared: Container[str]
    keys: set[str] = field(default_factory=set)

    def cleaned(self) -> Tool:
        """Return the tool without the credentials that have been found so far."""
        tool = self.tool
        calls = (
            {name: value for name, value in call.items() if not self._holds_secret(value, name)}
            for call in tool.examples
        )
        changes = {
            "parameters": self._clean_schema(tool.parameters),
            "output": self._clean_schema(tool.output),
            "error": self._clean_schema(tool.error),
            "examples": tuple(filter(None, calls)),
            "description": self._clean_text(tool.description),
            "route": tool.route and self._clean_text(tool.route),
        }
        return tool.model_copy(update=changes)

    def _clean_schema(self, schema: Any, name: str = "", is_marked: bool = False) -> Any:
        if not isinstance(schema, dict):
            return schema
        is_marked = is_marked or schema.get("format") == "password"
        unnamed = {keyword: value for keyword, value in schema.items() if keyword != "properties"}
        cleaned = schema | map_subschemas(unnamed, lambda part: self._clean_schema(part, name, is_marked))
        if "properties" in schema:
            children = schema["properties"].items()
            cleaned["properties"] = {key: self._clean_schema(child, key) for key, child in children}
        if isinstance(schema.get("description"), str):
            cleaned["description"] = self._clean_text(schema["description"])
        for keyword in () if _is_choice(schema) else schema.keys() & _LITERALS:
            if self._holds_secret(schema[keyword], name, is_marked):
                del cleaned[keyword]
        return cleaned

    def _clean_text(self, text: str) -> str:
        self.keys.update(filter(finding.is_distinctive, finding.in_addresses(text)))
        return Redactor(self.keys)(text) if self.keys else text

    def _holds_secret(self, value: Any, name: str, is_marked: bool = False) -> bool:
        """Whether a default or an example holds a credential. Distinctive ones are added to `keys`."""
        secrets = [
            secret
            for key, leaf in leaves(value, name)
            if leaf not in (None, "") and not isinstance(leaf, bool)
            for secret in self._secrets_in(str(leaf), key, is_marked)
        ]
        self.keys.update(filter(finding.is_distinctive, secrets))
        return bool(secrets)

    def _secrets_in(self, text: str, name: str, is_marked: bool) -> Iterator[str]:
        """Yield the credentials in one value, by its argument's name or by its own look."""
        own_name = self.tool.wire_name(name)
        is_header = self.tool.wire.get(name, "").startswith(("header:", "cookie:"))
        is_named = is_marked or own_name.lower() in self.declared or finding.is_credential(own_name, text)
        is_opaque = len(text) >= finding.MIN_LENGTH and not finding.is_plain(text)
        if is_named or (is_header and is_opaque and own_name.lower() != "user-agent"):
            yield from finding.spellings_of(text)
        yield from finding.in_addresses(text)
        yield from (key for key in list(self.keys) if key in text)
        if finding.is_distinctive(text) and not finding.is_plain(text):
            yield from (key for _, key in issued_keys(text))


def _is_choice(schema: Json) -> bool:
    """Return whether a schema lists plain options, such as the kinds of a token."""
    options = schema.get("enum", ())
    return len(options) > 1 and all(finding.is_plain(str(option)) for option in options)
