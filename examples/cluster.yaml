# The papers' scale: 40,000 tools, 150,000 dialogues, 30,000 pairs, and a Qwen3 reward model under ZeRO-3.
# It has not been run. docs/slurm.md estimates its GPU-hours, and shows the arithmetic.
#
#     toolhone slurm submit examples/cluster.yaml --out RUN --site multi-node --set tools=[YOUR_FOLDER]

tools: [tools]  # a folder of specs and tool lists, with about 40,000 tools in all
system_prompt: >-
  You are a helpful assistant with tools. Ask when a required detail is missing,
  and confirm before anything that cannot be undone.

rounds: 3
dialogues: 50000  # in each round
shards: 16
stop: {patience: null}
held_out: {validation_tools: 0.02, test_tools: 0.05, validation_dialogues: 500, test_dialogues: 1500}

# These three name one model and no base_url, so the site's serve job answers them all.
writer: &served
  model: Qwen/Qwen3-32B
  max_tokens: 512
  concurrency: 32  # for each shard
  timeout: 600
  extra_body: {chat_template_kwargs: {enable_thinking: false}}
teacher: {<<: *served, temperature: 0, concurrency: 128}
judge: {<<: *served, temperature: 0}

student:  # in process, on each sample job's GPU
  model: Qwen/Qwen3-4B
  share: 0.1
  temperature: 0
  max_tokens: 256
  batch_size: 32
  extra_body: {chat_template_kwargs: {enable_thinking: false}}

pairs: {limit: 10000}  # in each round

reward:
  backbone: Qwen/Qwen3-4B
  max_length: 4096
  batch_size: 128  # pairs in a step, over all ranks
  learning_rate: 1.0e-5
  precision: bf16
  engine: deepspeed
  zero_stage: 3
  accumulation: 2
  gradient_checkpointing: true
  checkpoint_steps: 25

evolve: {probe_pairs: null}
review: {budget: 200}
