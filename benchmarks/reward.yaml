# The run that turns the public dialogues into pairs for benchmarks/reward.py, which fills in `tools` and
# `seed_dialogues`. It plans next to nothing of its own, since that would be in the plain writer's words.
rounds: 1
dialogues: 2
held_out: {validation_tools: 0.005, test_tools: 0.005, validation_dialogues: 10, test_dialogues: 10}
max_tool_tokens: 400
seeds: {twins: 1, lend: 0}
privacy: null  # they are public
writer: null
student:
  model: ibm-granite/granite-4.0-350m
  bf16: true
  share: 0.06
  temperature: 0
  max_tokens: 128
  max_prompt_tokens: 1000
  batch_size: 16
verify: {audit: 0}
grading: {entailment_model: null}
pairs: {keep_unsolved: true, per_case: 3}
reward: null
experience: null
