# The demo: two rounds in under five minutes on two cores. For your own tools, start from `toolhone init`.
# Paths are relative to this file. Override any key with --set, such as --set rounds=3.

tools: demo/openapi.yaml
policy: demo/policy.yaml
split: conversations  # train on every tool

# SmolLM3-3B made this world's records and wording beforehand, so the demo loads no writer. demo/README.md says how.
world: demo/world
writer: null

rounds: 2
dialogues: 40  # in each round; after the first, many are aimed at the student's failures
held_out: {validation_dialogues: 5, test_dialogues: 8}
plan: {tools_per_dialogue: 3, max_requests: 2}
verify: {audit: 0}  # counting the checks' false accepts would load one more model
grading: {entailment_model: null}  # saves time; free text that rules cannot grade then gives no pair

# The student plays a few tasks in each round, and its first wrong turns aim the next one.
student:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  share: 0.012  # of the single turns; its mistakes there become rejected replies
  temperature: 0
  max_tokens: 60
  batch_size: 5
  bf16: true  # where the CPU has it
  # train: {method: sft}  # trains it in each round, and saves it in RUN/student
evolve: {probe_tasks: 4, episodes: 1, probe_pairs: 40}
environment: {max_turns: 10}

pairs:
  keep_unsolved: true  # a student this small solves little; with a larger one, such a case's label is suspect

reward: {max_length: 256, token_budget: 10000}  # in each round; null trains on every pair
