# Sized for a laptop: two rounds in under ten minutes on two cores.
# Paths are relative to this file. Override any key with --set, such as --set rounds=3.

tools: ["catalogue.yaml"]  # OpenAPI specs, tool lists, folders of them, or mcp:SERVER
# overlay: overlay.yaml  # leave out, rename or describe what the spec gets wrong
# policy: policy.yaml  # your agent's rules: limits, orders, confirmations and hand-offs
# seed_dialogues: [dialogues.jsonl]  # your own, taken as right: trained on, and borrowed from
# logs: labels  # what `toolhone label` made of your agent's logs
split: tools  # tools: test on tools never trained on. conversations: train on every tool.

# Your agent's system prompt. It opens every dialogue.
system_prompt: >-
  You are a helpful assistant with tools. Ask when a required detail is missing,
  and confirm before anything that cannot be undone.

rounds: 2
dialogues: 190  # in each round; after the first, many are aimed at the last one's failures

# The model that words the dialogues. With none, the demo is quick, but its plain wording is not for training.
writer: null
# writer: {model: HuggingFaceTB/SmolLM3-3B}  # about 4 minutes a tool on two cores; or add a base_url

# The model whose real mistakes become rejected replies, beside the injected ones.
student:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  share: 0.012  # of the cases
  temperature: 0
  max_tokens: 80
  max_prompt_tokens: 800
  batch_size: 4
  # train: {method: sft}  # or dpo or grpo; it is then trained in each round, and saved in RUN/student
extra_students:  # these answer the same cases
  - model: HuggingFaceTB/SmolLM2-360M-Instruct
    share: 0.006
    temperature: 0
    max_tokens: 80
    max_prompt_tokens: 800
    batch_size: 2

# teacher: {model: my-model, base_url: http://localhost:8000/v1}  # checks the writer, and plays need first
# judge: {model: my-model, base_url: http://localhost:8000/v1}  # marks the replies that rules cannot

pairs:
  keep_unsolved: true  # students this small solve little; with larger ones, such a case's label is suspect

reward:
  backbone: sentence-transformers/all-MiniLM-L6-v2
  max_length: 256
  token_budget: 100000  # in each round; null trains on every pair

evolve:
  probe_pairs: 240  # training pairs searched for failures; null searches them all

# review: {auto: true}  # send hard cases to the Argilla at ARGILLA_API_URL, and use the verdicts
