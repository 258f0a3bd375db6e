# The runs behind benchmarks/loop.py, which fills in `tools`, `seed` and what each experiment changes.
system_prompt: You are a helpful assistant with tools.
rounds: 3
dialogues: 120
held_out: {validation_dialogues: 20, test_dialogues: 110}
writer: null
student: null
experience: null
verify: {audit: 0}
grading: {entailment_model: null}
pairs: {keep_unsolved: true}
reward: {max_length: 192, token_budget: 50000}
evolve: {probe_pairs: 400}
