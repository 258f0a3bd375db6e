"""How much harm a call can do, as far as its name and HTTP method tell."""

from itertools import pairwise

from toolchat.records import Risk
from toolchat.text.words import split_words

_VERBS: dict[Risk, str] = {
    "destructive": "cancel delete destroy drop erase kick purge refund remove revoke terminate uninstall "
    "void wipe",
    "read": "analyse analyze calculate check compare compute convert count describe detect estimate evaluate "
    "fetch find get identify list locate look lookup predict query read retrieve search show track view",
    "write": "add create edit modify post put save send set update write",
}
_RISK_OF_VERB = {verb: risk for risk, verbs in _VERBS.items() for verb in verbs.split()}
_ACTS = set(
    "approve clear close insert mark move pause play reset resume skip start stop submit upload".split()
)
"""After one of these, `track`, `list` or `check` is a noun."""
_RISK_OF_METHOD: dict[str | None, Risk] = {
    "get": "read",
    "head": "read",
    "options": "read",
    "query": "read",
    "delete": "destructive",
}


def infer_risk(name: str, method: str | None = None) -> Risk:
    """Guess whether a tool reads, writes or destroys, from its name and HTTP method.

    The first verb in the name decides, so `create_refund_policy` is an ordinary write."""
    words = split_words(name)
    if method and words[:1] == [method]:
        # Such a name is a route, as in `PostChargesChargeRefund`. Only its last word can be a verb.
        words = words[1:][-1:]
    by_verb: Risk = next((_RISK_OF_VERB[word] for word in words if word in _RISK_OF_VERB), "write")
    is_act = _ACTS.intersection(words[:1]) or {("check", "in"), ("check", "out")} & {*pairwise(words)}
    if by_verb == "read" and (method in ("put", "patch") or is_act):
        by_verb = "write"
    # RPC-style APIs, such as Slack's `auth.revoke`, destroy things over GET too.
    if method == "get" and {"delete", "remove", "revoke", "uninstall"} & {*words[:1], *words[-1:]}:
        return "destructive" if by_verb == "destructive" else "read"
    return _RISK_OF_METHOD.get(method) or by_verb
