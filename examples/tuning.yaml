# From a spec to a tuned student, on a laptop. docs/tuning.md has the commands, and how long each takes.
# To make it yours, copy this file and change `tools` and `policy`.

tools: demo/openapi.yaml
policy: demo/policy.yaml  # or only a system_prompt
split: conversations  # train on every tool

writer:
  model: HuggingFaceTB/SmolLM3-3B
  # base_url: http://localhost:8000/v1  # any OpenAI-compatible server; the key is read from OPENAI_API_KEY
  batch_size: 32
  wordings: 60

rounds: 1
dialogues: 100
held_out: {validation_dialogues: 4, test_dialogues: 20}
plan: {tools_per_dialogue: 3, max_requests: 2, one_voice: true}

student:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  bf16: true  # where the CPU has it
  max_tokens: 80
  train: {token_budget: 70000, batch_size: 2, accumulation: 2, learning_rate: 0.001}
  # These two only save time. Without them, it is probed for failures and examined in each round.
  share: 0
  exam_share: 0

reward: null  # delete this line for a reward model, and for later rounds that are aimed at failures
grading: {entailment_model: null}
verify: {audit: 0}
