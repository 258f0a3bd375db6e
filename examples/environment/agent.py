"""The agent of these examples: the model in $MODEL, at the OpenAI-compatible server in $MODEL_URL."""

import os

import httpx


def reply_to(messages, tools=None):
    body = {"model": os.environ["MODEL"], "messages": messages} | ({"tools": tools} if tools else {})
    response = httpx.post(f"{os.environ['MODEL_URL']}/chat/completions", json=body, timeout=120)
    return {"role": "assistant"} | response.raise_for_status().json()["choices"][0]["message"]
