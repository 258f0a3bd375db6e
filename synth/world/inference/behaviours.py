"""What one tool does, from its outline and the entities of its API."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import inflection

from synth.world.effects import STATUS_FIELDS
from synth.world.inference import arguments as roles
from synth.world.inference.entities import EntityDraft, EntityDrafts
from synth.world.inference.fields import label_of, link_field, with_nested_links
from synth.world.inference.outlines import LISTING, Outline, choices_in, noun_of
from synth.world.inference.statuses import status_change, while_under_way
from synth.world.schemas import is_list, is_object, properties_of, simplest
from synth.world.spec import Argument, Behaviour, ResultChoice, Role, ValueSpec
from synth.world.value_specs import believable_spec, valid_spec
from toolchat.records import Json
from toolchat.schemas import ID_WORDS, is_id_field, items_of, listed_options, type_of
from toolchat.text.words import split_words

_CREATING = {
    "create",
    "add",
    "post",
    "place",
    "open",
    "submit",
    "register",
    "schedule",
    "upload",
    "new",
    "insert",
}
_UPDATING = {
    "update",
    "edit",
    "modify",
    "change",
    "set",
    "rename",
    "patch",
    "put",
    "move",
    "reschedule",
    "extend",
}
_DELETING = {"delete", "remove", "destroy", "erase", "purge", "drop"}
_JOINING = {"add", "save", "follow", "invite", "assign", "attach", "subscribe"}
_LEAVING = {"remove", "unfollow", "kick", "detach", "unsubscribe", "delete"}
_LOOKING_UP = {"get", "find", "lookup", "fetch", "read", "retrieve", "info", "show"}
_ONLY_WHILE_UNDER_WAY = {"extend", "reschedule"}
_MEMBERS = [2, 4]


class BehaviourInference:
    """For one tool. It adds to the entities the fields and links that the tool needs."""

    def __init__(self, outline: Outline, entities: EntityDrafts, context: Collection[str]) -> None:
        self._outline, self._tool, self._entities = outline, outline.tool, entities
        self._schemas = self._tool.properties
        self._arguments: dict[str, Argument] = {
            name: roles.context_argument(name, schema)
            for name, schema in self._schemas.items()
            if name in context
        }
        for name in self._schemas:
            if name.startswith("body_") and name.removeprefix("body_") in self._schemas:
                self._arguments[name] = Argument(
                    role="repeats", field=name.removeprefix("body_"), given="never"
                )
        self.named = {name: entity for name in self._unassigned() if (entity := self._entity_named_by(name))}
        """The entity whose record each argument names."""
        for name, entity in self.named.items():
            self._field_holding(name, entities.draft(entity))
        self._shown = entities.of_rows(outline)
        self._rows = outline.rows.path if outline.rows else ""

    def infer(self, qualifiers: Mapping[str, list[str]]) -> Behaviour:
        """`qualifiers` has, by entity, the arguments that always come with its name, as an owner does."""
        self._qualifiers = qualifiers
        output = self._tool.output
        if (
            output
            and not self._outline.text_field
            and not (
                properties_of(self._row_schema) or is_list(simplest(output)) or is_object(simplest(output))
            )
        ):
            if self._tool.risk == "read" and not (self._outline.rows and self._outline.rows.is_list):
                return self._unmodelled("it returns a file or plain text")
        fields = self._infer_read() if self._tool.risk == "read" else self._infer_write()
        for name in self._unassigned():
            is_required = name in self._tool.required
            self._arguments[name] = roles.unused_argument(name, self._schemas[name], is_required=is_required)
        for name in self._tool.required:
            argument = self._arguments.get(name)
            if not argument or not (
                argument.values or argument.names or argument.field or argument.role in ("matches", "chooses")
            ):
                return self._unmodelled(f"no valid value is known for {name}")
        ordered = {name: self._arguments[name] for name in self._schemas}
        return Behaviour.model_validate({"rows": self._rows_path(fields)} | fields | {"arguments": ordered})

    def _unmodelled(self, reason: str) -> Behaviour:
        arguments = {
            name: self._arguments.get(name)
            or roles.unused_argument(name, self._schemas.get(name, {}), is_required=True)
            for name in self._tool.required
            if name in self._schemas
        }
        plain = {
            name: argument for name, argument in arguments.items() if argument.role in ("unused", "context")
        }
        return Behaviour(does=None, reason=reason, arguments=plain)

    # Reads

    def _infer_read(self) -> Json:
        outline, rows, target = self._outline, self._outline.rows, self._target()
        if counted := self._counted():
            return counted
        if choices := self._choices():
            return choices
        is_plural = (
            outline.last.is_plural and not outline.last.argument
            if outline.is_rest or not outline.method
            else False
        )
        wants_many = (
            outline.verb in LISTING
            or is_plural
            or self._action_is_plural
            or any(map(self._is_paging, self._schemas))
        )
        is_many = (
            rows.is_list and (wants_many or not self._rows or bool(outline.method))
            if rows and not self._is_open
            else wants_many
        )
        if is_many:
            entity = self._shown or self._listed_entity(target)
            return self._search(self._described(entity))
        if self._shown and self._shown != target and not (target and outline.last.argument):
            return self._read(self._described(self._shown))
        if target:
            return self._read_about(target)
        own, required = self._entities.own_record_at(outline.last), self._required(self._unassigned())
        entity = self._described(own or (self._entities.at(outline.last) if self._is_open else None))
        is_known = entity.is_stored and entity.is_described and all(map(entity.field_named, required))
        if own or self._parent() or (outline.verb in _LOOKING_UP and (is_known or not self._unassigned())):
            return self._read(entity)
        return self._compute(entity, None)

    def _search(self, entity: EntityDraft) -> Json:
        fields = {"does": "search", "entity": entity.name} | self._scope(entity)
        self._add_filters(entity)
        equal = [self._arguments[name] for name in self._tool.required if name in self._arguments]
        shared = [
            found.field for found in equal if found.role == "equals" and found.field and not found.names
        ]
        shared = [name for name in shared if name not in entity.specs]
        entity.grouped_by = entity.grouped_by or [name for name in shared if name != label_of(entity)]
        return fields

    def _read(self, entity: EntityDraft) -> Json:
        fields = {"does": "read", "entity": entity.name} | self._scope(entity, is_one=True)
        for name in self._required(self._unassigned()):
            if field := entity.field_named(name) or (
                not entity.is_described and entity.keep(name, self._schemas[name])
            ):
                self._arguments[name] = Argument(role="equals", field=entity.keep(field, self._schemas[name]))
        return fields

    def _read_about(self, target: str) -> Json:
        """A read of a record, or of some facts about it that have no id of their own."""
        entity, last, properties = (
            self._entities.draft(target),
            self._outline.last,
            properties_of(self._row_schema),
        )
        is_itself = self._shown == target or self._entities.at(last) == target and not self._outline.action
        part = "" if is_itself else noun_of(self._outline.action) or last.noun.removeprefix(f"{target}_")
        if not is_itself and any(name in properties for name in self._unassigned() if name not in self.named):
            return self._compute(self._described(None), target)
        if properties and self._outline.rows and not self._is_open:
            self._entities.describe(target, self._outline.rows._replace(noun=None if is_itself else part))
            entity.kept |= {} if is_itself else dict.fromkeys(name for name in properties if name != "ok")
        elif part and (part in STATUS_FIELDS or believable_spec(part, {"type": "string"})):
            entity.keep(part, {"type": "string"})
        elif part:
            return self._read(self._described(self._child_name(target, part)))
        return self._read(entity)

    def _counted(self) -> Json | None:
        """Return a count, for a result that maps values to numbers: "pet inventories by status"."""
        values = (self._tool.output or {}).get("additionalProperties")
        if properties_of(self._row_schema) or not isinstance(values, dict) or type_of(values) != "integer":
            return None
        words = split_words(self._tool.description)
        for draft in (
            self._entities.drafts[noun] for noun in map(noun_of, words) if noun in self._entities.drafts
        ):
            if by := next((word for word in words if "enum" in draft.schemas.get(word, {})), None):
                draft.is_stored = True
                return {"does": "count", "entity": draft.name, "by": draft.keep(by)}
        return None

    def _choices(self) -> Json | None:
        """Return a search that one argument points at one of several entities."""
        for name in self._unassigned() if self._tool.output else ():
            schema = self._schemas[name]
            options = [str(option) for option in listed_options(items_of(schema) or schema)]
            if found := choices_in(self._tool.output or {}, options):
                drafts = {
                    option: self._entities.draft(self._entities.of_rows(self._outline, rows) or option)
                    for option, rows in found.items()
                }
                self._arguments[name] = Argument(role="chooses", given="always")
                choices = {}
                for option, draft in drafts.items():
                    draft.is_stored = True
                    scope = self._scope(
                        draft, list_name=f"{self._outline.last.noun}_{inflection.pluralize(draft.name)}"
                    )
                    choices[option] = ResultChoice(
                        entity=draft.name, rows=found[option].path, via=scope.get("via")
                    )
                for other in self._unassigned():
                    if paging := roles.paging_argument(other, self._schemas[other]):
                        self._arguments[other] = paging
                    elif other in ("q", "query"):
                        self._arguments[other] = Argument(role="matches", given="always")
                first = next(iter(choices.values()))
                return {
                    "does": "search",
                    "choices": choices,
                    "about": scope.get("about"),
                } | first.model_dump()
        return None

    def _compute(self, entity: EntityDraft, about: str | None) -> Json:
        fields = {"does": "compute", "entity": entity.name} | (
            self._concerning(entity, about) if about else {}
        )
        self._add_writes(entity)
        if not entity.is_described:
            has_numbers = any(
                type_of(simplest(self._schemas[name])) in ("integer", "number")
                for name in self._tool.required
            )
            entity.keep(
                "result",
                {},
                ValueSpec(between=[1, 100], step=0.1) if has_numbers else ValueSpec(values=["ok"]),
            )
        sets = {}
        currencies = [
            name for name in self._tool.required if {"currency", "from", "to"} & {*split_words(name)}
        ]
        if (
            len(currencies) == 2
            and "amount" in self._tool.required
            and "currency" in f"{self._tool.name}{currencies}".lower()
        ):
            result = next(
                (name for name in entity.schemas if split_words(name)[-1:] in (["result"], ["amount"])),
                "amount",
            )
            result = next((name for name in entity.schemas if "convert" in name.lower()), result)
            sets[f"{entity.name}.{entity.keep(result)}"] = (
                f"exchange(args.amount, args.{currencies[0]}, args.{currencies[1]})"
            )
            if result == "amount":
                self._arguments["amount"] = self._arguments["amount"].model_copy(
                    update={"role": "unused", "field": None}
                )
        return fields | {"sets": sets}

    # Writes

    def _infer_write(self) -> Json:
        outline, target = self._outline, self._target()
        verb, is_on_target = outline.verb, bool(target) and self._entities.at(outline.last) == target
        is_on_target = is_on_target and (bool(outline.last.argument) or not outline.is_rest)
        is_on_target |= (
            bool(target)
            and self._is_in_a_namespace
            and self._entities.at(outline.last) not in self._entities.listed
        )
        if members := self._membership(target):
            return members
        if target and (change := self._status_change(target, is_on_target)):
            return change
        is_deletion = outline.method == "DELETE" if outline.is_rest else verb in _DELETING
        if is_deletion and target and is_on_target and not outline.action:
            return self._change("delete", self._entities.draft(target))
        if (
            is_deletion
            and (child := self._entities.at(outline.last))
            and not outline.action
            and child != target
        ):
            is_found = target and link_field(
                self._entities.drafts[child], target, self._entities, may_add=False
            )
            if (
                self._entities.drafts[child].is_stored
                and (is_found or not self.named)
                and self._tool.required
                and outline.is_rest
            ):
                return self._change("delete", self._entities.draft(child))
        is_update = verb in _UPDATING or outline.method in ("PUT", "PATCH")
        is_update |= outline.is_rest and self._ends_with_placeholder
        values = [
            name
            for name in self._unassigned()
            if name not in self.named and not roles.is_plumbing(name, self._schemas[name])
            if name in self._tool.required or believable_spec(name, self._schemas[name])
        ]
        if (
            target
            and is_update
            and not is_deletion
            and self._shown in (None, target)
            and (values or len(self.named) > 1)
        ):
            return self._change("update", self._entities.draft(target))
        if not target and is_update and values and (owner := self._own_record()):
            return self._change("update", self._entities.draft(owner))
        return self._create(target)

    def _change(self, does: str, entity: EntityDraft) -> Json:
        fields = {"does": does, "entity": entity.name} | self._scope(entity, is_one=True)
        if not self.named and does == "delete":
            fields |= self._read(entity) | {"does": does}
        if does == "update":
            self._add_writes(entity)
            if self._outline.verb in _ONLY_WHILE_UNDER_WAY:
                fields["requires"] = while_under_way(entity)
        return fields

    def _status_change(self, target: str, is_on_target: bool) -> Json | None:
        entity, outline = self._entities.draft(target), self._outline
        is_own_verb = is_on_target or self._shown in (None, target) and not outline.last.is_plural
        is_deletion = outline.method == "DELETE" and "deleted" not in properties_of(self._row_schema)
        verb = "cancel" if is_deletion and is_on_target and self._shown == target else outline.verb
        if (
            not is_own_verb
            or (outline.method == "DELETE" and verb != "cancel")
            or (outline.method == "DELETE" and not self._shown)
        ):
            return None
        if not (change := status_change(entity, verb)):
            return None
        return self._change("update", entity) | change

    def _membership(self, target: str | None) -> Json | None:
        """Return an update of a list of links, for a tool that puts records into a collection or takes them out."""
        outline, owner = self._outline, target or self._own_record()
        is_removal = outline.method == "DELETE" or outline.verb in _LEAVING
        is_addition = outline.verb in _JOINING or (outline.is_rest and outline.method == "PUT")
        if not owner or not (is_removal or is_addition) or (outline.is_rest and outline.last.argument):
            return None
        listed = self._entities.at(outline.last) if outline.is_rest else None
        members = {
            name: entity
            for name, entity in self.named.items()
            if name not in self._path_arguments
            and self._entities.drafts[entity].is_independent
            and entity != owner
            if entity == listed or (not listed and (not outline.action or noun_of(outline.action) == entity))
        }
        free = [name for name in self._required(self._unassigned()) if name not in self.named]
        is_own_list = outline.is_rest or not outline.method or self._entities.at(outline.last) == owner
        if (
            not (members and is_own_list)
            or self._shown not in (None, owner)
            or not all(listed_options(self._schemas[name]) for name in free)
        ):
            return None
        member, draft = next(iter(members.values())), self._entities.draft(owner)
        field = self._list_of(draft, member)
        for name in (name for name in members if members[name] == member):
            is_first = name == next(iter(members))
            self._arguments[name] = self._naming(
                name, "removes" if is_removal else "adds", field, is_needed=is_first
            )
        return (
            {"does": "update", "entity": owner} | self._scope(draft, is_one=True)
            if target
            else {"does": "update", "entity": owner}
        )

    def _create(self, target: str | None) -> Json:
        outline, shown = self._outline, self._shown
        about = (
            target
            if target
            and (
                self._path_arguments
                or self._entities.at(outline.last) != target
                or outline.verb not in _CREATING
            )
            else None
        )
        if about and not self._path_arguments and shown and shown != about:
            about = self._parent()
        about = about or self._parent() or self._described_record() or self._own_record()
        returns_about = bool(about) and shown == about
        shown = None if outline.verb in _DELETING and not returns_about else shown
        name = None if returns_about else shown
        if not name:
            listed = self._entities.at(outline.last)
            is_plain = (outline.verb in _CREATING or self._is_post_to_a_collection) and not outline.action
            if listed and listed != about and is_plain and (outline.is_rest or listed == outline.last.noun):
                name = listed
            else:
                part = outline.last.noun if listed != about or not about else ""
                is_free = (
                    not outline.method
                    and part not in self._read_nouns_or(about)
                    and outline.verb not in _DELETING
                )
                verb = outline.verb or ("delete" if outline.method == "DELETE" else "")
                verb = "" if part and (is_plain or is_free or part.startswith(verb)) else verb
                name = self._child_name(
                    about, "_".join(filter(None, [part, verb, noun_of(outline.action)])) or "event"
                )
        entity = self._entities.draft(name)
        if outline.rows and not (shown or self._is_open or "ok" in properties_of(self._row_schema)):
            self._entities.describe(name, outline.rows)
            entity.kept |= dict.fromkeys(properties_of(self._row_schema))
        fields = {"does": "create", "entity": name} | (self._concerning(entity, about) if about else {})
        self._add_writes(entity)
        if about and (
            change := status_change(
                self._entities.draft(about), outline.last.noun.removesuffix("ment"), may_add=False
            )
        ):
            fields |= change
        if about and outline.verb in roles.GROWING:
            fields["sets"] = fields.get("sets", {}) | self._increases_of(self._entities.draft(about))
        return fields | {"returns": "about" if returns_about else "entity"}

    def _increases_of(self, about: EntityDraft) -> dict[str, str]:
        """Return a formula for each number of a record that an argument adds to."""
        return {
            f"{about.name}.{about.keep(field)}": f"{cast}({about.name}.{field}) + {cast}(args.{name})"
            for name in self._tool.required
            if (cast := {"integer": "int", "number": "double"}.get(type_of(self._schemas.get(name, {}))))
            if (field := roles.field_ending_like(name, about))
            and name.isidentifier()
            and field.isidentifier()
        }

    def _concerning(self, entity: EntityDraft, about: str) -> Json:
        """Tie a new record to the one that the call is about, whose fields it repeats where it has them."""
        parent = self._entities.draft(about)
        parent.is_stored = True
        link = link_field(entity, about, self._entities)
        for name in [
            name for name, named in self.named.items() if named == about and name not in self._arguments
        ][:1]:
            self._arguments[name] = self._naming(
                name, "identifies", self._field_holding(name, parent), is_needed=True
            )
        self._add_qualifiers(parent, "identifies")
        for name in self._unassigned() if about == self._described_record() else ():
            if field := parent.field_named(name):
                if self._is_description(name, parent) and name in self._tool.required:
                    self._arguments[name] = Argument(role="identifies", field=parent.keep(field))
        if about == self._described_record():
            for name in (name for name in entity.schemas if name in parent.schemas and name != parent.key):
                entity.specs.setdefault(name, ValueSpec(copy_of=f"{link}.{parent.keep(name)}"))
        return {"about": about, "via": link}

    def _add_writes(self, entity: EntityDraft) -> None:
        about = self._entities.drafts.get(self._about_entity() or "")
        for name in self._unassigned():
            schema, is_required = self._schemas[name], name in self._tool.required
            if (named := self.named.get(name)) == entity.name and is_id_field(name) and not is_required:
                self._arguments[name] = Argument(role="unused", given="never")
            elif _holds_records(schema, entity) and not named:
                self._arguments[name] = Argument(
                    role="spreads", values=valid_spec(name, schema), given="always"
                )
                for field, child in properties_of(
                    simplest(items_of(simplest(schema))) or simplest(schema)
                ).items():
                    entity.keep(field, child)
            elif (
                named
                and (is_required or entity.field_named(name) or name == next(iter(self.named)))
                and not (named == entity.name and name == entity.key)
            ):
                field = (
                    link_field(entity, named, self._entities, may_add=False)
                    if noun_of(name) == named
                    else None
                )
                field = entity.field_named(name) or field or name
                spec = ValueSpec(link=named, length=_MEMBERS if is_list(simplest(schema)) else None)
                self._arguments[name] = self._naming(
                    name, "writes", entity.keep(field, schema, spec), is_needed=self._is_only_name(name)
                )
                self._add_qualifiers(self._entities.draft(named), "unused")
            elif name not in self._arguments:
                argument = roles.writing_argument(
                    name, schema, entity, self._outline.verb, is_required=is_required
                )
                if argument.values:
                    argument = argument.model_copy(
                        update={"values": with_nested_links(argument.values, schema, self._entities)}
                    )
                is_money = (
                    split_words(name)[-1:] == ["amount"]
                    and about
                    and about is not entity
                    and name in about.schemas
                )
                self._arguments[name] = argument.model_copy(
                    update={"up_to": about.keep(name)} if about and is_money else {}
                )

    # Which records a call is about

    def _entity_named_by(self, name: str) -> str | None:
        entities, outline, schema = self._entities, self._outline, self._schemas[name]
        for collection in outline.collections:
            if collection.argument == name:
                return entities.at(collection)
        if self._is_paging(name) or (roles.is_plumbing(name, schema) and name not in self._tool.required):
            return None
        words = split_words(name)
        if len(words) == 1 and words[0] in ID_WORDS:
            example = re.split(r"\W", str(next(iter(schema.get("examples", [])), "")))
            by_example = next((word for word in example[1:2] if word in entities.drafts), None)
            return (
                entities.at(outline.last)
                if not by_example and entities.at(outline.last)
                else by_example or entities.named_by(name, schema)
            )
        if found := entities.named_by(name, schema):
            return found
        if words[1:] and words[-1] in ("id", "sid") and name in self._tool.required:
            return entities.draft(noun_of(" ".join(words[:-1])) or words[0]).name
        return None

    def _target(self) -> str | None:
        """Return the entity of the one record that the call is about: the last in its route, or its subject."""
        in_route = [self.named[name] for name in self._path_arguments if name in self.named]
        outline, subject = self._outline, self._entities.at(self._outline.last)
        singles = [entity for name, entity in self.named.items() if not self._is_several(name)]
        is_creation = outline.tool.risk != "read" and (
            outline.verb in _CREATING or self._is_post_to_a_collection
        )
        if in_route:
            return in_route[-1]
        is_direct = not outline.is_rest or len(outline.collections) == 1
        if (
            is_direct
            and subject in singles
            and not (is_creation and not outline.action and not self._is_naming_required(subject))
        ):
            return subject
        if self._is_in_a_namespace and singles and not is_creation and subject not in self._entities.listed:
            return min(
                singles,
                key=lambda entity: (
                    self._entities.drafts[entity].is_independent,
                    entity not in outline.last.path,
                ),
            )
        prefixes = [entity for entity in singles if outline.last.noun.startswith(f"{entity}_")]
        return max(prefixes, key=len, default=None) or (
            self._shown if self._shown in singles and not is_creation else None
        )

    def _parent(self) -> str | None:
        """Return the entity that a call with no route is confined to, as an issue is to its repository."""
        required = (
            entity
            for name, entity in self.named.items()
            if self._qualifiers.get(entity) and name in self._tool.required
        )
        return next(required, None)

    def _about_entity(self) -> str | None:
        found = (argument.names for argument in self._arguments.values() if argument.role == "identifies")
        return next(found, None)

    def _own_record(self) -> str | None:
        """Return the entity of a route's step that has no id, such as `me`, since it is the user's own."""
        steps = [step for step in self._outline.collections if not step.is_plural and not step.argument]
        if self._path_arguments or not self._outline.is_rest:
            return None
        steps = [step for step in steps if step is not self._outline.last or self._tool.risk != "read"]
        owners = [entity for step in steps if (entity := self._entities.own_record_at(step))]
        return owners[-1] if owners else None

    def _described_record(self) -> str | None:
        """Return the entity whose record the required arguments describe, for an API with no ids."""
        required = self._required(self._schemas)
        for draft in self._entities.drafts.values() if not self.named else ():
            shared = [name for name in required if draft.field_named(name)]
            is_named = any(draft.field_named(name) == label_of(draft) for name in shared)
            if draft.is_stored and draft.is_described and not draft.key and (is_named or len(shared) > 2):
                return draft.name
        return None

    def _is_description(self, name: str, parent: EntityDraft) -> bool:
        schema = simplest(self._schemas[name])
        is_count = type_of(schema) != "string" or all(
            str(option).isdigit() for option in schema.get("enum", ["x"])
        )
        return not is_count or parent.field_named(name) in parent.grouped_by

    def _scope(self, entity: EntityDraft, *, is_one: bool = False, list_name: str | None = None) -> Json:
        """Give roles to the arguments that name records, and return `about` and `via` if they are needed."""
        entity.is_stored, scope = True, {}
        for name, named in [
            (name, named) for name, named in self.named.items() if name not in self._arguments
        ]:
            is_in_route, is_required = name in self._path_arguments, name in self._tool.required
            is_plain = noun_of(name) in (named, f"{named}_id", "id")
            is_itself = named == entity.name and (
                not self._is_several(name) if is_one else is_plain and not is_in_route
            )
            other = self._entities.draft(named)
            if is_itself and not any(found.names == named for found in self._arguments.values()):
                self._arguments[name] = self._naming(
                    name, "equals", self._field_holding(name, entity), is_needed=is_one
                )
                self._add_qualifiers(entity, "equals")
            elif is_one and not (
                is_in_route or self._qualifiers.get(named) or self._tool.risk == "read" and is_required
            ):
                continue
            elif (link := link_field(entity, named, self._entities, may_add=False)) and named != entity.name:
                self._arguments[name] = self._naming(name, "equals", link, is_needed=False)
                self._add_qualifiers(other, "equals", entity, link)
            elif (
                named == self._target()
                and entity.is_independent
                and not is_one
                and not scope
                and entity.is_described
            ):
                self._arguments[name] = self._naming(
                    name, "identifies", self._field_holding(name, other), is_needed=True
                )
                scope = {"about": named, "via": self._list_of(other, entity.name)}
            elif (
                named != entity.name
                and (is_required or named == self._target())
                and not self._is_several(name)
            ):
                link = link_field(entity, named, self._entities)
                self._arguments[name] = self._naming(name, "equals", link, is_needed=named == self._target())
                self._add_qualifiers(other, "equals", entity, link)
            else:
                self._arguments[name] = self._naming(name, "unused", None, is_needed=False).model_copy(
                    update={"given": "never"}
                )
            other.is_stored = True
        if not scope and not is_one and (owner := self._own_record()) and owner != entity.name:
            link = link_field(entity, owner, self._entities, may_add=not entity.is_independent)
            scope = {
                "about": owner,
                "via": link or self._list_of(self._entities.draft(owner), entity.name, list_name),
            }
        return scope

    def _add_qualifiers(
        self, named: EntityDraft, role: Role, holder: EntityDraft | None = None, link: str | None = None
    ) -> None:
        for name in (name for name in self._qualifiers.get(named.name, []) if name in self._unassigned()):
            if name in self.named:
                field = link_field(named, self.named[name], self._entities)
                self._arguments[name] = self._naming(name, role, field, is_needed=True)
                self._add_qualifiers(self._entities.draft(self.named[name]), role, named, field)
                continue
            field = named.keep(name, self._schemas[name])
            if holder:
                holder.keep(field, self._schemas[name], ValueSpec(copy_of=f"{link}.{field}"))
            self._arguments[name] = Argument(
                role=role,
                field=field if role != "unused" else None,
                values=valid_spec(name, self._schemas[name]) if role == "unused" else None,
            )

    def _naming(self, name: str, role: Role, field: str | None, *, is_needed: bool) -> Argument:
        draft = self._entities.draft(self.named[name])
        draft.is_stored = True
        held = self._field_holding(name, draft)
        if field == held and role in (
            "equals",
            "identifies",
        ):  # By then, the name has been turned into a key.
            field = draft.key
        given: Any = "always" if is_needed and name not in self._tool.required else "sometimes"
        return Argument(
            role=role, field=field, names=draft.name, by=held if held != draft.key else None, given=given
        )

    def _field_holding(self, name: str, entity: EntityDraft) -> str:
        """Return the field by which an argument names an entity's records. With no key yet, it decides that."""
        words, schema = split_words(name), simplest(self._schemas[name])
        schema = simplest(items_of(schema)) if is_list(schema) else schema
        if words[-1] in ("uri", "uris") or is_object(schema):
            held = entity.field_named(next(iter(properties_of(schema)), "uri"))
        else:
            held = (
                entity.field_named(name) if not is_id_field(name) and noun_of(name) != entity.name else None
            )
        if not entity.key:
            is_name = not is_id_field(name) and words[-1] != "number" and entity.name.startswith(words[-1])
            entity.key = held or ("name" if is_name else "number" if words[-1] == "number" else name)
            entity.keep(entity.key, schema, believable_spec(name, schema) if is_name else None)
        if (
            not held
            and len(str(schema)) > len(str(entity.key_schema))
            and (schema.keys() & {"examples", "pattern"} or not entity.key_schema)
        ):
            entity.key_schema = schema
        return entity.keep(held) if held else entity.key

    def _list_of(self, owner: EntityDraft, member: str, name: str | None = None) -> str:
        """Return the owner's field that lists records of another entity, which is added if it is missing."""
        last = self._outline.last
        in_route = "_".join(split_words(last.path.rpartition("/")[2])) if self._outline.is_rest else None
        name = name or in_route or inflection.pluralize(member)
        while (
            name in owner.schemas and owner.specs.get(name, ValueSpec()).link != member and name in owner.kept
        ):
            name = f"all_{name}"
        owner.is_stored = self._entities.draft(member).is_stored = True
        return owner.keep(name, spec=ValueSpec(link=member, length=_MEMBERS))

    def _add_filters(self, entity: EntityDraft) -> None:
        for name in self._unassigned():
            schema, is_required = self._schemas[name], name in self._tool.required
            if len(listed_options(schema)) == 1:
                continue
            paging = roles.paging_argument(name, schema)
            self._arguments[name] = paging or roles.filter_argument(
                name, schema, entity, is_required=is_required
            )

    # Small questions

    def _described(self, name: str | None) -> EntityDraft:
        """Return the entity of this tool's rows, with their fields. By default it is named for the tool."""
        outline = self._outline
        own = outline.rows and outline.rows.noun if outline.rows and not self._is_open else None
        name = name or own or "_".join(filter(None, [outline.last.noun, noun_of(outline.action)]))
        if outline.rows and not self._is_open:
            self._entities.describe(name, outline.rows)
            if not outline.rows.key:
                self._entities.drafts[name].kept |= dict.fromkeys(
                    field for field in properties_of(self._row_schema) if field != "ok"
                )
        return self._entities.draft(name)

    def _listed_entity(self, target: str | None) -> str:
        outline = self._outline
        by_action = outline.action and (
            self._entities.named_by(outline.action, {}) or noun_of(outline.action)
        )
        name = by_action or self._entities.at(outline.last) or outline.last.noun
        return self._child_name(target, outline.verb or "entry") if name == target else name

    def _read_nouns_or(self, about: str | None) -> set[str | None]:
        return {about, *(draft.name for draft in self._entities.drafts.values() if draft.is_stored)}

    def _child_name(self, parent: str | None, noun: str) -> str:
        return f"{parent}_{noun}" if parent and not noun.startswith(f"{parent}_") else noun

    def _rows_path(self, fields: Json) -> str:
        """Return where the records go. A schema that says only `ok`, and allows more, gets them beside that."""
        name = fields.get("about" if fields.get("returns") == "about" else "entity", "")
        if self._outline.text_field:
            return self._outline.text_field
        if self._is_open and self._tool.output and properties_of(self._row_schema):
            return inflection.pluralize(name) if fields["does"] == "search" else str(name)
        return self._rows

    @property
    def _is_open(self) -> bool:
        """Whether the output schema leaves the records unsaid."""
        schema = self._row_schema
        is_unsaid = properties_of(schema).keys() <= {"ok"} and schema.get("additionalProperties") is not False
        return is_unsaid and not (self._outline.rows and self._outline.rows.is_list)

    @property
    def _row_schema(self) -> Json:
        return self._outline.rows.schema if self._outline.rows else {}

    @property
    def _path_arguments(self) -> list[str]:
        steps = self._outline.collections
        return [
            step.argument
            for step in steps
            if step.argument and self._arguments.get(step.argument, Argument(role="unused")).role != "context"
        ]

    @property
    def _ends_with_placeholder(self) -> bool:
        return (self._tool.route or "").removesuffix(".json").endswith("}")

    @property
    def _action_is_plural(self) -> bool:
        action = self._outline.action
        return bool(action) and noun_of(action) != action and action.endswith("s")

    def _is_paging(self, name: str) -> bool:
        return self._tool.risk == "read" and roles.paging_argument(name, self._schemas[name]) is not None

    def _is_several(self, name: str) -> bool:
        return (
            is_list(simplest(self._schemas[name]))
            or name.lower().endswith(("ids", "uris"))
            or (name.endswith("s") and not name.endswith("ts"))
        )

    def _is_only_name(self, name: str) -> bool:
        """Whether this is the first thing that a tool names, where its spec requires nothing at all."""
        return name == next(iter(self.named)) and not self._required(self._unassigned())

    @property
    def _is_post_to_a_collection(self) -> bool:
        outline = self._outline
        return (
            outline.method == "POST" and outline.is_rest and not (outline.has_action or outline.last.argument)
        )

    @property
    def _is_in_a_namespace(self) -> bool:
        """Whether its route only groups it with others, as `chat` does in `chat.delete`."""
        return bool(self._outline.method) and not self._outline.is_rest

    def _is_naming_required(self, entity: str | None) -> bool:
        return any(named == entity and name in self._tool.required for name, named in self.named.items())

    def _unassigned(self) -> list[str]:
        return [name for name in self._schemas if name not in self._arguments]

    def _required(self, names: Collection[str]) -> list[str]:
        return [name for name in names if name in self._tool.required]


def _holds_records(schema: Json, entity: EntityDraft) -> bool:
    """Whether an argument is a whole record of an entity, or a list of them."""
    shape = simplest(schema)
    fields = properties_of(simplest(items_of(shape)) if is_list(shape) else shape).keys()
    return len(fields) > 1 and fields <= entity.schemas.keys() and 2 * len(fields) > len(entity.schemas)
