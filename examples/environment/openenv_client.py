"""Play a task of `toolhone env serve` with OpenEnv's client: python openenv_client.py http://127.0.0.1:8500"""

import sys

from agent import reply_to
from openenv.core import GenericEnvClient

with GenericEnvClient(base_url=sys.argv[1]) as environment:
    result = environment.reset()
    messages, tools = result.observation["messages"], result.observation["tools"]
    while not result.done:
        reply = reply_to(messages, tools)
        result = environment.step(reply)
        messages += [reply, *result.observation["messages"]]
print("reward", result.reward)
