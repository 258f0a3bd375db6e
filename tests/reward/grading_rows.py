"""Rows for the grading tests."""

import json

from toolhone import grade_reply


def tool(name, required=(), description="", extras=None, **properties):
    schemas = {key: {"type": kind} if isinstance(kind, str) else kind for key, kind in properties.items()}
    parameters = {"type": "object", "properties": schemas, "required": list(required)}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function, "toolhone": extras or {}}


TOOLS = [
    tool(
        "get_weather", ["city"], city="string", unit={"enum": ["celsius", "fahrenheit"], "default": "celsius"}
    ),
    tool("get_forecast", ["city"], city="string", day={"type": "string", "format": "date"}),
    tool("get_order", ["order_id"], order_id="string"),
    tool("find_customer", ["email"], email="string"),
    tool("cancel_order", ["order_id"], order_id="string"),
    tool("charge", customer_id="string", amount={"type": "integer", "description": "In cents."}),
    tool("send_message", to="string", body="string"),
    tool("f", a={}, b={}, c={}),
]


def calls(*listed):
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in listed]
    return {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"function": function} for function in functions],
    }


def call(name, **arguments):
    return calls((name, arguments))


def graded(reference, reply, prompt="", tools=TOOLS, **more):
    return grade_reply({"tools": tools, "prompt": prompt, "reference": reference, "reply": reply, **more})


def outcome(*arguments, **options):
    """The faults, or "undecided"."""
    report = graded(*arguments, **options)
    assert "error" not in report, report["error"]
    assert report["correct"] is None or report["correct"] == (report["score"] == 1)
    return "undecided" if report["correct"] is None else " ".join(report["faults"])


def after(request, *exchanges):
    messages = [{"role": "user", "content": request}]
    for made, result in exchanges:
        messages += [made, {"role": "tool", "content": json.dumps(result)}]
    return messages


OSLO = call("get_weather", city="Oslo")
