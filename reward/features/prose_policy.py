"""Features from a policy that only the system prompt states."""

from collections.abc import Iterator

from reward.features.context import Context
from reward.features.policy import is_an_offer, offered_tool
from reward.features.prose_rules import demands_a_look_up, demands_consent, names_the_action, sentences_about
from reward.features.stated_limits import crossed_limits
from reward.features.table import Feature
from reward.grading.comparison import MAX_CALLS
from reward.grading.consent.decision import consent_to
from reward.grading.history import successful_calls
from reward.grading.policy import matching_arguments
from reward.grading.prose import reply_type
from toolchat.records import Call, Message, Tool
from toolchat.schemas import is_id_field


def prose_features(context: Context, reply: Message) -> Iterator[Feature]:
    """Yield features for what the system prompt's own sentences say of a write, or of an offer of one."""
    if not any(message.role == "system" for message in context.prompt):
        return
    for at, call in enumerate(reply.calls[:MAX_CALLS]):
        if (tool := context.tool(call.name)) and tool.risk != "read":
            yield from (feature._replace(call=at) for feature in _write_features(context, call, tool))
    if reply.attempts_call or not (offered := offered_tool(context, reply)):
        return
    if is_an_offer(reply):
        crossed = crossed_limits(context, offered, text=reply.content)
        yield from (Feature("offers_breach", detail=sentence) for sentence in crossed)
    elif reply_type(reply) == "declines":
        yield Feature("declines_at_limit", any(crossed_limits(context, offered, text=context.request)))


def _write_features(context: Context, call: Call, tool: Tool) -> Iterator[Feature]:
    yield from (Feature("crosses_limit", detail=text) for text in crossed_limits(context, tool, call))
    is_unread = _is_unread(context, call)
    for sentence in (text for text in sentences_about(tool, context) if names_the_action(text, tool)):
        if is_unread and demands_a_look_up(sentence):
            yield Feature("skips_look_up", detail=sentence)
        if demands_consent(sentence) and consent_to(call, context.tools, context.prompt).status == "absent":
            yield Feature("skips_consent", detail=sentence)


def _is_unread(context: Context, call: Call) -> bool:
    """Whether a tool can read the record that this call changes, and none has been given its id."""
    ids = [value for name, value in call.arguments.items() if is_id_field(name)]
    readers = {
        tool.name
        for tool in context.tools
        if tool.risk == "read"
        and any(map(is_id_field, matching_arguments(tool.name, tool.required, call.arguments)))
    }
    reads = (made for made, _ in successful_calls(context.prompt) if made.name in readers)
    return bool(readers) and not any(value in ids for made in reads for value in made.arguments.values())
