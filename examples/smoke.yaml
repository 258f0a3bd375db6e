# Every stage, twice, in a minute or two, with no language model. It makes the same data each time.
tools: [catalogue.yaml]
system_prompt: You are a helpful assistant with tools.
rounds: 2
dialogues: 40
held_out: {validation_dialogues: 8, test_dialogues: 12}
writer: null
student: null
perturb: {intent: true}
verify: {audit: 6}
pairs: {limit: 120}
reward: {max_length: 128, token_budget: 10000}
