# One deployed agent, sized for two cores. docs/support-agent.md walks through it.
tools: openapi.yaml
overlay: overlay.yaml
policy: policy.yaml
split: conversations
held_out: {validation_dialogues: 14, test_file: test.jsonl}

rounds: 1
dialogues: 260
plan:
  actions: {call: 0.25, confirm: 0.45, ask: 0.1, refuse: 0.1, answer: 0.1}  # twins add many calls
  rules: 0.6
  gradual: 0
  tools_per_dialogue: 3
  one_voice: true
  follow_ups: 0
  parallel: 0.1
  nested: 0
perturb: {share: 0}  # a student this small has enough to learn
writer: null
# teacher: {model: my-model, base_url: http://localhost:8000/v1}  # labels the logs, and checks the data

student:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  share: 0
  max_tokens: 64
  bf16: true  # where the CPU has it
  train: {method: sft, learning_rate: 0.001, batch_size: 1}

reward: {max_length: 192, token_budget: 20000}
evolve: {probe_pairs: 60}
experience: null
