"""Play the first task: python in_process.py RUN_OR_CONFIG_OR_HUB_ID"""

import sys

from agent import reply_to

import toolhone

environment = toolhone.load_environment(sys.argv[1])
opening = environment.reset(environment.tasks[0]["id"])
messages, done = opening["messages"], False
while not done:
    reply = reply_to(messages, opening["tools"])
    answer = environment.step(reply)
    messages, done = [*messages, reply, *answer["messages"]], answer["done"]
print("reward", environment.reward())
