"""Write one conversation as each framework's own package stores it. Nothing is sent anywhere.

pip install openai langchain-core langfuse google-genai ollama botocore opentelemetry-sdk \
    opentelemetry-util-genai opentelemetry-exporter-otlp-proto-common
python make.py
"""

import json
import os
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

SYSTEM, ASK, ANSWER = "You run a bakery.", "Any rye or spelt left?", "4 rye, and no spelt."
NAME, PURPOSE = "count_loaves", "Count the loaves of a grain."
SCHEMA = {"type": "object", "properties": {"grain": {"type": "string"}}, "required": ["grain"]}
TOOL = {"name": NAME, "description": PURPOSE, "parameters": SCHEMA}
CALLS = [("c1", {"grain": "rye"}, {"left": 4}), ("c2", {"grain": "spelt"}, {"left": 0})]
NOW = datetime(2026, 3, 1, tzinfo=UTC)


def responses():
    from openai.types import responses as types

    def response(name, output, previous=None):
        settings = {"parallel_tool_calls": True, "tool_choice": "auto", "created_at": 0, "model": "m"}
        tools = [types.FunctionTool(type="function", strict=False, **TOOL)]
        own = {"id": name, "output": output, "previous_response_id": previous, "instructions": SYSTEM}
        return types.Response(object="response", tools=tools, **own, **settings).model_dump(mode="json")

    calls = [
        types.ResponseFunctionToolCall(
            type="function_call", call_id=name, name=NAME, arguments=json.dumps(given)
        )
        for name, given, _ in CALLS
    ]
    text = types.ResponseOutputText(type="output_text", text=ANSWER, annotations=[])
    answer = types.ResponseOutputMessage(
        id="m", type="message", role="assistant", status="completed", content=[text]
    )
    first = response("r1", [types.ResponseReasoningItem(id="t", type="reasoning", summary=[]), *calls])
    results = [
        {"type": "function_call_output", "call_id": name, "output": json.dumps(got)} for name, _, got in CALLS
    ]
    shared = {"model": "m", "instructions": SYSTEM, "tools": first["tools"]}
    items = [{"role": "user", "content": ASK}, *first["output"], *results, answer.model_dump()]
    yield "responses", [shared | {"input": items}]
    yield (
        "responses_chained",
        [
            {"request": shared | {"input": ASK}, "response": first},
            {
                "request": shared | {"input": results, "previous_response_id": "r1"},
                "response": response("r2", [answer], "r1"),
            },
        ],
    )


def langchain_messages():
    from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

    return [
        SystemMessage(SYSTEM),
        HumanMessage(ASK),
        AIMessage("", tool_calls=[{"id": name, "name": NAME, "args": given} for name, given, _ in CALLS]),
        *(ToolMessage(json.dumps(got), tool_call_id=name, name=NAME) for name, _, got in CALLS),
        AIMessage(ANSWER),
    ]


def langchain():
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.load import dumpd
    from langchain_core.messages import messages_to_dict
    from langchain_core.runnables import RunnableLambda
    from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

    messages, tools = langchain_messages(), [{"type": "function", "function": TOOL}]
    yield "langchain_dicts", [{"tools": tools, "messages": messages_to_dict(messages)}]
    yield "langchain_dumped", [{"tools": tools, "messages": dumpd(messages)}]
    yield "langchain_fields", [{"tools": tools, "messages": [message.model_dump() for message in messages]}]

    model = GenericFakeChatModel(messages=iter([messages[2], messages[5]])).bind(tools=tools)

    def agent(state):
        seen = [*state["messages"], model.invoke(state["messages"]), *messages[3:5]]
        return {"messages": [*seen, model.invoke(seen)]}

    collector = RunCollectorCallbackHandler(_schema_format="original+chat")
    config = {"callbacks": [collector], "metadata": {"thread_id": "chat-7"}}
    RunnableLambda(agent).invoke({"messages": messages[:2]}, config)
    fields = {"id", "name", "run_type", "inputs", "outputs", "trace_id", "parent_run_id"}
    yield (
        "langsmith",
        [
            run.model_dump(mode="json", include=fields)
            | {
                "extra": {
                    "metadata": config["metadata"],
                    "invocation_params": run.extra.get("invocation_params"),
                }
            }
            for run in (*collector.traced_runs, *collector.traced_runs[0].child_runs)
        ],
    )


def langfuse():
    from langchain_core.messages import convert_to_openai_messages
    from langfuse.api import ObservationV2

    messages, tools = (
        convert_to_openai_messages(langchain_messages()),
        [{"type": "function", "function": TOOL}],
    )

    def observation(name, kind, given, got):
        place = {"trace_id": "t1", "session_id": "chat-7", "project_id": "p", "start_time": NOW}
        texts = {"input": json.dumps(given), "output": json.dumps(got)}
        return json.loads(ObservationV2(id=name, type=kind, **place, **texts).json())

    yield (
        "langfuse",
        [  # Its API lists the latest first.
            observation("o3", "GENERATION", {"messages": messages[:5], "tools": tools}, messages[5]),
            observation("o2", "TOOL", *CALLS[0][1:]),
            observation("o1", "GENERATION", {"messages": messages[:2], "tools": tools}, messages[2]),
        ],
    )


def open_telemetry():
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
    from opentelemetry.util.genai import types
    from opentelemetry.util.genai.handler import TelemetryHandler

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    handler, tool = TelemetryHandler(provider), types.FunctionToolDefinition(**TOOL)
    turns = [
        ("user", [types.TextPart(ASK)]),
        ("assistant", [types.ToolCallRequestPart(given, NAME, name) for name, given, _ in CALLS]),
        ("tool", [types.ToolCallResponsePart(got, name) for name, _, got in CALLS]),
        ("assistant", [types.TextPart(ANSWER)]),
    ]
    with handler.workflow("bakery"):
        for reply in (1, 3):
            with handler.inference("p", request_model="m") as request:
                request.system_instruction, request.tool_definitions = [types.TextPart(SYSTEM)], [tool]
                request.input_messages = [types.InputMessage(*turn) for turn in turns[:reply]]
                request.output_messages = [types.OutputMessage(*turns[reply], "stop")]
    spans = exporter.get_finished_spans()
    yield "otel_spans", [json.loads(span.to_json()) for span in spans]
    yield "otel_otlp", [MessageToDict(encode_spans(spans))]
    messages = [types.InputMessage(*turn) for turn in [("system", [types.TextPart(SYSTEM)]), *turns]]
    yield "otel_messages", [{"tools": [asdict(tool)], "messages": list(map(asdict, messages))}]


def gemini():
    from google.genai import types

    contents = [
        types.UserContent(ASK),
        types.ModelContent([types.Part.from_function_call(name=NAME, args=given) for _, given, _ in CALLS]),
        types.UserContent([types.Part.from_function_response(name=NAME, response=got) for *_, got in CALLS]),
    ]
    tools = [types.Tool(function_declarations=[types.FunctionDeclaration(**TOOL)])]
    config = types.GenerateContentConfig(system_instruction=SYSTEM, tools=tools)
    response = types.GenerateContentResponse(candidates=[types.Candidate(content=types.ModelContent(ANSWER))])
    for name, style in (("gemini_sdk", {}), ("gemini_rest", {"by_alias": True, "exclude_none": True})):
        *dumped, settings, reply = (
            each.model_dump(mode="json", **style) for each in (*contents, config, response)
        )
        yield name, [{"contents": dumped, "response": reply} | (settings if style else {"config": settings})]


def bedrock():
    from botocore.session import Session
    from botocore.validate import validate_parameters

    uses = [{"toolUse": {"toolUseId": name, "name": NAME, "input": given}} for name, given, _ in CALLS]
    results = [{"toolResult": {"toolUseId": name, "content": [{"json": got}]}} for name, _, got in CALLS]
    turns = [
        ("user", [{"text": ASK}]),
        ("assistant", uses),
        ("user", results),
        ("assistant", [{"text": ANSWER}]),
    ]
    request = {
        "modelId": "m",
        "system": [{"text": SYSTEM}, {"cachePoint": {"type": "default"}}],
        "messages": [{"role": role, "content": content} for role, content in turns],
        "toolConfig": {
            "tools": [{"toolSpec": {"name": NAME, "description": PURPOSE, "inputSchema": {"json": SCHEMA}}}]
        },
    }
    validate_parameters(
        request, Session().get_service_model("bedrock-runtime").operation_model("Converse").input_shape
    )
    yield "bedrock", [request]


def ollama():
    from ollama import ChatResponse, Message, Tool

    calls = [{"function": {"name": NAME, "arguments": given}} for _, given, _ in CALLS]
    messages = [
        Message(role="system", content=SYSTEM),
        Message(role="user", content=ASK),
        Message(role="assistant", tool_calls=calls),
        *(Message(role="tool", tool_name=NAME, content=json.dumps(got)) for *_, got in CALLS),
    ]
    request = {
        "messages": [each.model_dump() for each in messages],
        "tools": [Tool(function=TOOL).model_dump()],
    }
    response = ChatResponse(model="m", done=True, message=Message(role="assistant", content=ANSWER))
    yield "ollama", [{"request": request, "response": response.model_dump()}]


if __name__ == "__main__":
    for make in (responses, langchain, langfuse, open_telemetry, gemini, bedrock, ollama):
        for name, rows in make():
            Path(__file__).with_name(f"{name}.jsonl").write_text(
                "".join(f"{json.dumps(row)}\n" for row in rows)
            )
