"""How much harm a call can do, as far as its name and HTTP method tell."""

from toolchat.records import Risk
from toolchat.words import split_words

_VERBS: dict[Risk, str] = {
    "destructive": "cancel delete destroy drop erase purge refund remove revoke terminate void wipe",
    "read": "calculate check convert count describe estimate fetch find get list look lookup query read "
    "retrieve search show track view",
    "write": "add create edit modify post put save send set update write",
}
_RISK_OF_VERB = {verb: risk for risk, verbs in _VERBS.items() for verb in verbs.split()}
_RISK_OF_METHOD: dict[str | None, Risk] = {"get": "read", "head": "read", "delete": "destructive"}


def infer_risk(name: str, method: str | None = None) -> Risk:
    """The first verb in the name decides, so `create_refund_policy` is an ordinary write."""
    verbs = (_RISK_OF_VERB[word] for word in split_words(name) if word in _RISK_OF_VERB)
    return _RISK_OF_METHOD.get(method) or next(verbs, "write")
