# Multi-turn GRPO on the support agent's tasks, sized for two cores. Set `world` to one that a writer has built.
tools: ../examples/support-agent/openapi.yaml
overlay: ../examples/support-agent/overlay.yaml
policy: ../examples/support-agent/policy.yaml
split: conversations
held_out: {validation_dialogues: 60}
dialogues: 200
plan: {tools_per_dialogue: 3, follow_ups: 0, gradual: 0}
writer: null
environment: {credit: partial}

student:
  model: ibm-granite/granite-4.0-350m
  max_tokens: 128
  batch_size: 16
  train: {episodes: true, method: grpo, tasks: 64, batch_size: 2, accumulation: 2, learning_rate: 0.0001}
