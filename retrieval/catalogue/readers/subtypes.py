"""The schemas that an OpenAPI discriminator chooses between."""

from collections.abc import Iterator
from contextlib import suppress

from retrieval.catalogue.readers.references import DanglingReference, References
from toolchat.formats.fields import object_at
from toolchat.records import Json

_SCHEMA_LISTS = ("#/components/schemas", "#/definitions")


def tag_of(schema: Json) -> str | None:
    """Return the name of the property that tells a schema's subtypes apart. Swagger 2.0 gives only that."""
    given = schema.get("discriminator")
    name = given.get("propertyName") if isinstance(given, dict) else given
    return name if isinstance(name, str) else None


def mapped_subtypes(schema: Json, address: str) -> dict[str, str]:
    """Return the reference for each value in a discriminator's mapping, which may give a schema's name."""
    document = address.partition("#")[0]
    targets = {
        value: str(target)
        for value, target in object_at(object_at(schema, "discriminator"), "mapping").items()
    }
    return {
        value: f"{document}{target}"
        if target.startswith("#")
        else target
        if "/" in target or target.endswith((".json", ".yaml", ".yml"))
        else f"{document}{_SCHEMA_LISTS[0]}/{target}"
        for value, target in targets.items()
    }


def subtypes_of(schema: Json, address: str, references: References) -> dict[str, str]:
    """Return the reference for each value of a parent's tag: those that it maps, and its other heirs."""
    mapped = mapped_subtypes(schema, address)
    named = list(_named_schemas(address.partition("#")[0], references))
    family, heirs = {address}, dict[str, str]()
    while new := [each for each in named if each[0] not in family and family & _parents(each[1], references)]:
        family |= {reference for reference, _ in new}
        heirs |= {_value_of(reference, child): reference for reference, child in new}
    return mapped | {value: heir for value, heir in heirs.items() if heir not in mapped.values()}


def _named_schemas(document: str, references: References) -> Iterator[tuple[str, Json]]:
    for place in _SCHEMA_LISTS:
        with suppress(DanglingReference):
            address, listed = references.resolve(document + place)
            children = listed.items() if isinstance(listed, dict) else ()
            heirs = (
                (name, child) for name, child in children if isinstance(child, dict) and "allOf" in child
            )
            yield from ((f"{address}/{name}", child) for name, child in heirs)


def _parents(schema: Json, references: References) -> set[str]:
    found = set()
    for part in schema["allOf"] if isinstance(schema["allOf"], list) else ():
        with suppress(DanglingReference):
            found |= (
                {references.resolve(part["$ref"])[0]}
                if isinstance(part, dict) and isinstance(part.get("$ref"), str)
                else set()
            )
    return found


def _value_of(reference: str, schema: Json) -> str:
    """Return the tag's value for a subtype: its name, unless one of the usual extensions says otherwise."""
    own = schema.get("x-discriminator-value") or schema.get("x-ms-discriminator-value")
    return str(own or reference.rpartition("/")[2])
