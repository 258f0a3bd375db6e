# What the worlds beside this file share. make.py fills in `tools` and `policy`.
split: conversations
rounds: 1
dialogues: 160
held_out: {validation_dialogues: 8, test_dialogues: 8}
plan: {tools_per_dialogue: 4, max_requests: 2, gradual: 0.3}
writer: {model: HuggingFaceTB/SmolLM3-3B, batch_size: 32, wordings: 30, values: false}
student: null
reward: null
experience: null
