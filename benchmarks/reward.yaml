# The run behind benchmarks/reward.py, which fills in `tools`, `seed_dialogues` and the token budget.
rounds: 1
dialogues: 2000
held_out: {validation_tools: 0.01, test_tools: 0.02, validation_dialogues: 30, test_dialogues: 120}
max_tool_tokens: 400
seeds: {twins: 1, lend: 0.3}
plan: {follow_ups: 0.15}
perturb: {share: 0.15}
writer: null
student:
  model: HuggingFaceTB/SmolLM2-360M-Instruct
  bf16: true
  share: 0.015
  temperature: 0
  max_tokens: 96
  max_prompt_tokens: 700
  batch_size: 16
verify: {audit: 0}
grading: {entailment_model: null}
pairs: {keep_unsolved: true, per_case: 4}
reward: {max_length: 256, accumulation: 4}
evolve: {probe_pairs: 1}
experience: null
