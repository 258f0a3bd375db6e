# A decoder as the reward model, on one machine's GPUs. Its steps are tested on CPUs, and unmeasured on several GPUs.
#
#     toolhone env play RUN --out episodes.jsonl
#     cat RUN/data/pairs.jsonl episodes.jsonl > train.jsonl
#     toolhone train train.jsonl --out model --config examples/reward-gpu.yaml
#     toolhone eval model held_out_episodes.jsonl

reward:
  backbone: Qwen/Qwen3-4B  # or Qwen/Qwen3-0.6B, which needs only one rank and zero_stage 0
  max_length: 4096
  lora_rank: 32  # with null, all weights are trained, and the rate should be about 5e-6
  learning_rate: 1.0e-4
  batch_size: 64  # pairs in a step, over all ranks
  precision: bf16
  engine: deepspeed
  ranks: 8  # one for each GPU
  zero_stage: 3
  accumulation: 2
  gradient_checkpointing: true
  checkpoint_steps: 50
