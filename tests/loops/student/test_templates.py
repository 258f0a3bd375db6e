"""The laws of rendering, on every chat template that TRL ships and on four models' own tokenizers."""

import json
import shlex
from datetime import datetime
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import TemplateError
from transformers import AutoTokenizer

from loops.student.labels import IGNORED, tokenize_dialogue
from loops.student.serving import MANIFEST, serve_command, write_serving_files
from toolchat.errors import InputError
from toolchat.formats.openai import message_rows, tool_row
from toolchat.models.availability import check_chat_model
from toolchat.models.chat import ModelSettings
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.templates.source import PRELUDES
from toolchat.records import Call, Message, Tool

SHIPPED = sorted(path.stem for path in Path(files("trl") / "chat_templates").glob("*.jinja"))
ONLY_TAKE_PARTS = {
    f"{name}{variant}"
    for name in ("idefics2", "idefics3", "llava_next", "smolvlm")
    for variant in ("", "_training")
}
SMOLLM3, SMOLLM2 = "HuggingFaceTB/SmolLM3-3B", "HuggingFaceTB/SmolLM2-135M-Instruct"
GRANITE_3, GRANITE_4 = "ibm-granite/granite-3.3-2b-instruct", "ibm-granite/granite-4.0-350m"


def tool(name, **types):
    properties = {key: {"type": kind, "description": f"The {key}."} for key, kind in types.items()}
    parameters = {"type": "object", "properties": properties, "required": list(types)[:1]}
    return Tool(name=name, description=f"Use {name} with care.", parameters=parameters)


def says(role, content="", *calls, **fields):
    return Message(role=role, content=content, calls=calls, **fields)


TOOLS = [
    tool("find_parcel", code="string"),
    tool("hang_up"),
    tool("send-note", text="string", zip="string", days="integer", urgent="boolean", extras="object"),
]
NOTE = {
    "text": 'R&D <5, O\'Neil, "Åse"',
    "zip": "00120",
    "days": 3,
    "urgent": True,
    "extras": {"sizes": [1, 2.5]},
}
PARALLEL = says(
    "assistant", "", *(Call(name="find_parcel", arguments={"code": code}) for code in ("P-17", "P-28"))
)
DIALOGUE = [
    says("system", "Be brief."),
    says("user", "Where are my two parcels?"),
    PARALLEL,
    says("tool", "in Oslo", answers=0),
    says("tool", "in Lima", answers=1),
    says("assistant", "They are on their way."),
    says("user", "Leave a note."),
    says("assistant", "", Call(name="send-note", arguments=NOTE)),
    says("tool", "noted as N-5", answers=0),
    says("assistant", "", Call(name="hang_up", arguments={})),
    says("tool", "the line is closed", answers=0),
    says("assistant", "It is done."),
]
REQUEST, ANSWER = DIALOGUE[:2], DIALOGUE[-1]


def load(model, *, for_training=True, **options):
    extra_body = {"chat_template_kwargs": options}
    return ChatTemplate(ModelSettings(model=str(model), extra_body=extra_body), for_training=for_training)


def check_history_appears(template):
    prompt = template.prompt(DIALOGUE[:-1], TOOLS)
    words = [message.content for message in DIALOGUE[:-1]]
    for text in [*words, "P-17", "P-28", "00120", *(offered.description for offered in TOOLS)]:
        assert text in prompt
    assert prompt.count(TOOLS[0].description) == 1
    assert "None" not in prompt.partition("two parcels")[2]


def check_any_order_of_speakers(template):
    greeting, reminder = says("assistant", "Welcome."), says("system", "The desk closes soon.")
    messages = [DIALOGUE[0], greeting, *DIALOGUE[1:6], reminder, DIALOGUE[6]]
    prompt = template.prompt(messages, TOOLS)
    assert all(message.content in prompt for message in messages)

    call_with_words = DIALOGUE[7].model_copy(update={"content": "One moment."})
    assert (
        "One moment."
        not in template.prompt([*REQUEST, call_with_words, DIALOGUE[8]], TOOLS).partition("N-5")[2]
    )


def check_labels_are_whole_turns(template):
    """Each run of labels is one reply, which parses back to itself and stops at its only end token."""
    cases = [
        SimpleNamespace(prompt=DIALOGUE[:at], tools=TOOLS, reference=reply)
        for at, reply in enumerate(DIALOGUE)
        if reply.role == "assistant" and (reply != PARALLEL or template.support != "serial")
    ]
    rows = tokenize_dialogue(template, cases)
    runs = (groupby(row.labels, lambda label: label != IGNORED) for row in rows)
    turns = [list(run) for own in runs for is_learnt, run in own if is_learnt]
    for case, turn in zip(cases, turns, strict=True):
        assert [token for token in turn if token in template.end_tokens] == turn[-1:]
        assert template.parse(template.decode(turn), TOOLS) == case.reference
    return rows


def check_laws(template):
    check_history_appears(template)
    check_any_order_of_speakers(template)
    rows = check_labels_are_whole_turns(template)
    if "bos_token" in template.tokenizer.chat_template:
        assert all(row.input_ids.count(template.tokenizer.bos_token_id) == 1 for row in rows)
    assert not template.prompt(REQUEST, TOOLS).rstrip().endswith("<think>")
    on_two_days = []
    for day in (datetime(2001, 2, 3), datetime(2032, 11, 12)):
        with patch("transformers.utils.chat_template_utils.datetime", SimpleNamespace(now=day.replace)):
            on_two_days.append([template.prompt(REQUEST[1:], tools) for tools in ([], TOOLS)])
    assert on_two_days[0] == on_two_days[1]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in SHIPPED if name not in ONLY_TAKE_PARTS])
def test_a_shipped_template_keeps_the_laws(shipped, name):
    check_laws(load(shipped(name)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "support"),
    [(SMOLLM3, "calls"), (GRANITE_3, "calls"), (GRANITE_4, "native"), (SMOLLM2, "tools")],
)
def test_a_real_tokenizer_keeps_the_laws(model, support):
    template = load(model)
    assert template.support == support
    check_laws(template)


@pytest.mark.parametrize("name", sorted(ONLY_TAKE_PARTS))
def test_a_template_that_drops_plain_text_is_refused_before_any_work(shipped, name):
    (Path(shipped(name)) / "config.json").write_text("{}")
    with pytest.raises(InputError, match=r"^writer.model: the chat template .* drops a message whose"):
        check_chat_model(ModelSettings(model=shipped(name)), "writer.model")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{% for", "cannot be used: unexpected 'end of template'"),
        ("{{ messages[0].content }}<|im_end|>", "it drops"),
        ("{% for message in messages %}{{ message.content }}\n{% endfor %}", "no special token ends"),
        ("", "has no tokenizer with a chat template"),
    ],
)
def test_a_broken_template_is_refused_with_its_cause(shipped, tmp_path, source, cause):
    AutoTokenizer.from_pretrained(shipped("qwen2")).save_pretrained(tmp_path)
    (tmp_path / "chat_template.jinja").write_text(source)
    with pytest.raises(InputError, match=cause):
        load(tmp_path)


def test_options_that_are_no_mapping_are_refused(shipped):
    model = ModelSettings(model=shipped("qwen3"), extra_body={"chat_template_kwargs": "think"})
    with pytest.raises(InputError, match="chat_template_kwargs is not a mapping"):
        ChatTemplate(model)


def test_a_second_template_for_tools_is_used_with_tools(shipped, tmp_path):
    plain, with_tools = (AutoTokenizer.from_pretrained(shipped(name)) for name in ("qwen2", "qwen2_5"))
    expected = load(shipped("qwen2")).prompt(REQUEST[1:]), load(shipped("qwen2_5")).prompt(REQUEST, TOOLS)
    with_tools.chat_template = {"default": plain.chat_template, "tool_use": with_tools.chat_template}
    with_tools.save_pretrained(tmp_path)
    template = load(tmp_path)
    assert (template.prompt(REQUEST[1:]), template.prompt(REQUEST, TOOLS)) == expected


@pytest.mark.parametrize("name", ["qwen2_5", "qwen3", "gemma4", "glm4moe", "mistral_medium_3_5"])
def test_a_sound_template_renders_as_its_makers_wrote_it(shipped, name):
    template, own = load(shipped(name)), AutoTokenizer.from_pretrained(shipped(name))
    rows, offered = message_rows(DIALOGUE[:-1], for_templates=True), list(map(tool_row, TOOLS))
    assert template.prompt(DIALOGUE[:-1], TOOLS) == own.apply_chat_template(
        rows, offered, add_generation_prompt=True, tokenize=False, enable_thinking=False
    )


@pytest.mark.parametrize(
    ("model", "listing", "calls"),
    [
        ("lfm2", "List of tools: ", '<|tool_call_start|>[find_parcel(code="P-17"), find_parcel('),
        ("llama3_2", "Respond in the format", '"parameters": {"code": "P-17"}}; {"name": "find_parcel"'),
        ("olmo3_instruct", "Output any function calls within", '<function_calls>find_parcel(code="P-17")'),
        pytest.param(
            SMOLLM3, "within <tools></tools>", '<tool_call>\n{"name": "find', marks=pytest.mark.slow
        ),
        pytest.param(
            GRANITE_3, "only with <|tool_call|>", '<|tool_call|>[{"name": "find', marks=pytest.mark.slow
        ),
    ],
)
def test_a_model_sees_its_own_instruction_and_its_earlier_calls_in_its_own_syntax(
    shipped, model, listing, calls
):
    prompt = load(model if "/" in model else shipped(model), for_training=False).prompt(DIALOGUE[:5], TOOLS)
    assert (listing in prompt, calls in prompt, "Be brief." in prompt) == (True, True, True)


@pytest.mark.parametrize("name", ["gemma", "gemma3", "mistral", "mistral_v3", "smollm2"])
@pytest.mark.parametrize("for_training", [False, True])
def test_a_template_that_knows_no_tools_takes_turns_after_results(shipped, name, for_training):
    template = load(shipped(name), for_training=for_training)
    check_history_appears(template)
    assert "Hurry." in template.prompt([*DIALOGUE[:5], says("user", "Hurry.")], TOOLS)
    assert "in Lima" in template.prompt(DIALOGUE[:5])
    assert ("Lend Emma" in template.prompt(REQUEST, TOOLS)) != for_training


def test_gpt_oss_sees_each_parallel_call_before_its_result_and_is_not_trained_past_its_end(shipped):
    template = load(shipped("gptoss"))
    prompt = template.prompt(DIALOGUE[:5], TOOLS)
    order = ["P-17", "in Oslo", "P-28", "in Lima"]
    assert sorted(order, key=prompt.index) == order
    with pytest.raises(TemplateError, match=r"would end at <\|call\|>"):
        template.completion(REQUEST, TOOLS, PARALLEL)


def test_a_call_that_a_template_would_change_is_not_trained_on(shipped):
    as_text = says("assistant", "", Call(name="send-note", arguments={"text": "Hi", "days": "3"}))
    with pytest.raises(TemplateError, match="read back as other calls"):
        load(shipped("qwen3_coder")).completion(REQUEST, TOOLS, as_text)


@pytest.fixture(scope="module")
def gemma(shipped):
    return load(shipped("gemma4"))


TEXT = st.text("ab 1,:{}[]\"'\\<>|\nÅ", max_size=8)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "b c", "d[e]"]), inner),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(value=VALUES)
def test_parsing_undoes_gemmas_rendering_of_any_value_and_a_cut_call_is_malformed(gemma, value):
    reply = says("assistant", "", Call(name="send-note", arguments={"extras": value, "text": "<tool_call|>"}))
    text = gemma.completion(REQUEST, TOOLS, reply).removesuffix("<|tool_response>")
    assert gemma.parse(text, TOOLS) == reply
    cut = gemma.parse(text.removesuffix("}<tool_call|>"), TOOLS)
    assert (cut.calls, len(cut.malformed)) == ((), 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "gemma4",
            '<|channel>thought\nHm.<channel|><|tool_call>call:find_parcel{code:<|"|>7<|"|>}<tool_call|>',
        ),
        (
            "gptoss",
            "<|channel|>analysis<|message|>Hm.<|end|>"
            '<|start|>assistant to=functions.find_parcel<|channel|>commentary json<|message|>{"code": "7"}',
        ),
        (
            "muse_spark",
            " to=self<|message|>Hm.<|eom|><|start|>assistant to=find_parcel<|message|><atem:function_calls>"
            '<atem:invoke name="find_parcel"><atem:parameter name="code">7</atem:parameter></atem:invoke>',
        ),
        ("deepseek_r1_distill", 'Hm.</think><tool_call>{"name": "find_parcel", "arguments": {"code": "7"}}'),
    ],
)
def test_a_thought_before_a_call_is_read_as_reasoning(shipped, name, text):
    call = Call(name="find_parcel", arguments={"code": "7"})
    assert load(shipped(name), enable_thinking=True).parse(text, TOOLS) == says(
        "assistant", "", call, reasoning="Hm."
    )


THINKERS = (
    "deepseek_r1_distill deepseekv3_v5 gemma4_v10 glm4_7 glm4moe glm5_3 olmo3_think qwen3 qwen3_6".split()
)


@pytest.mark.parametrize("name", THINKERS)
def test_thinking_is_off_until_it_is_asked_for_and_labels_stay_whole(shipped, name):
    off, on = load(shipped(name)), load(shipped(name), enable_thinking=True)
    assert (
        off.prompt(REQUEST)
        == load(shipped(name), enable_thinking=False).prompt(REQUEST)
        != on.prompt(REQUEST)
    )
    check_labels_are_whole_turns(on)
    for messages in (REQUEST, DIALOGUE[:5]):
        turn = (on.prompt(messages, TOOLS) + on.completion(messages, TOOLS, ANSWER)).rpartition("parcels?")[2]
        assert turn.rfind("<think>") <= turn.rfind("</think>")
        assert turn.rfind("<|channel>") <= turn.rfind("<channel|>")


@pytest.mark.parametrize(
    ("name", "options", "shown"),
    [
        ("gptoss", {}, "Reasoning: low"),
        ("gptoss", {"reasoning_effort": "high"}, "Reasoning: high"),
        ("mistral_medium_3_5", {}, '"reasoning_effort": "none"'),
        ("mistral_medium_3_5", {"enable_thinking": True}, '"reasoning_effort": "high"'),
        ("llama3_2", {}, "Today Date: \n"),
        ("llama3_2", {"date_string": "1 May 2030"}, "Today Date: 1 May 2030"),
        pytest.param(SMOLLM3, {}, "Today Date: \nReasoning Mode: /no_think", marks=pytest.mark.slow),
    ],
)
def test_options_override_the_least_effort_and_the_empty_date(shipped, name, options, shown):
    assert shown in load(name if "/" in name else shipped(name), **options).prompt(REQUEST)


def save(template, folder):
    template.tokenizer.save_pretrained(folder)
    write_serving_files(folder, template)
    words = shlex.split(serve_command(folder))
    return dict(zip(words[4::2], words[5::2], strict=True))


@pytest.mark.parametrize(
    ("name", "options", "tool_parser", "reasoning_parser"),
    [
        ("qwen3", {}, "hermes", None),
        ("qwen3", {"enable_thinking": True}, "hermes", "qwen3"),
        ("qwen3_6", {"enable_thinking": True}, "qwen3_coder", "qwen3"),
        ("glm4moe", {"enable_thinking": True}, "glm45", "glm45"),
        ("glm5_3", {}, "glm47", None),
        ("laguna", {}, "poolside_v1", None),
        ("gemma4", {}, "gemma4", "gemma4"),
        ("gptoss", {}, "openai", "openai_gptoss"),
        ("llama3_2", {"date_string": "{{ it's }} $(May)"}, "llama3_json", None),
        ("lfm2", {}, "lfm2", None),
        ("olmo3_instruct", {}, "olmo3", None),
        ("mistral_medium_3_5_v2", {}, "mistral", None),
        ("gemma", {}, "hermes", None),
        ("deepseek_r1_distill", {}, "hermes", None),
        pytest.param(GRANITE_3, {}, "granite", None, marks=pytest.mark.slow),
        pytest.param(SMOLLM3, {}, "hermes", None, marks=pytest.mark.slow),
    ],
)
def test_a_saved_student_is_served_with_its_parsers_and_the_prompt_it_was_trained_on(
    shipped, tmp_path, name, options, tool_parser, reasoning_parser
):
    template = load(name if "/" in name else shipped(name), **options)
    flags = save(template, tmp_path)
    assert (flags["--tool-call-parser"], flags.get("--reasoning-parser")) == (tool_parser, reasoning_parser)
    passed = json.loads(flags.get("--default-chat-template-kwargs", "{}"))
    assert passed == template.options | options

    served, trained_on = AutoTokenizer.from_pretrained(tmp_path), template.prompt(DIALOGUE[:-1], TOOLS)
    rows, offered = message_rows(DIALOGUE[:-1], for_templates=True), list(map(tool_row, TOOLS))
    for given_options in (passed, {}):
        rendered = served.apply_chat_template(
            rows, offered, add_generation_prompt=True, tokenize=False, **given_options
        )
        assert rendered == trained_on

    reopened = load(tmp_path, for_training=False, **options)
    assert reopened.prompt(DIALOGUE[:-1], TOOLS) == trained_on
    assert reopened.tokenizer.chat_template == template.tokenizer.chat_template


def test_an_option_that_the_template_never_reads_is_not_saved(shipped, tmp_path):
    save(load(shipped("qwen3"), tenant="acme-private"), tmp_path)
    assert not any("acme-private" in path.read_text() for path in tmp_path.iterdir())


def test_a_student_from_the_first_release_keeps_its_prompt_and_its_parser(shipped, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(shipped("smollm2"))
    prelude = (PRELUDES / "tools.jinja").read_text().removesuffix("{%- set tools = none -%}\n")
    tokenizer.chat_template = prelude + tokenizer.chat_template
    tokenizer.save_pretrained(tmp_path)
    (tmp_path / MANIFEST).write_text('{"format_version": 1, "tool_call_parser": "hermes"}')
    rows, offered = message_rows(DIALOGUE[:-1], for_templates=True), list(map(tool_row, TOOLS))
    trained_on = tokenizer.apply_chat_template(rows, offered, add_generation_prompt=True, tokenize=False)
    assert load(tmp_path, for_training=False).prompt(DIALOGUE[:-1], TOOLS) == trained_on
    assert "--tool-call-parser hermes" in serve_command(tmp_path)
