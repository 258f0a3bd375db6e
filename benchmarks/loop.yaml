# The runs behind benchmarks/loop.py, which fills in the world, the seed and what each arm changes.
split: conversations
rounds: 3
dialogues: 120
held_out: {validation_dialogues: 6, test_dialogues: 6}  # the benchmark has a test set of its own
plan: {tools_per_dialogue: 4, max_requests: 2, gradual: 0.3, one_voice: true}
perturb: {share: 0}
writer: null
experience: null
verify: {audit: 0}
grading: {entailment_model: null}
student:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  bf16: true
  batch_size: 32
  max_tokens: 120
  temperature: 0.7
  share: 0
  exam_share: 0
  train: {token_budget: 70000, batch_size: 2, accumulation: 2, learning_rate: 0.001}
pairs: {limit: 300}
reward: {token_budget: 10000}
evolve: {probe_tasks: 60, episodes: 2, probe_pairs: 1, edges: true}
stop: {patience: null}
