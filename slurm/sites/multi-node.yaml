# Nodes of eight GPUs: vLLM serves the writer, and two nodes train. Copy this file, and fill in your site's names.
defaults:
  partition: null  # such as cpu
  account: null
  qos: null
  time: "4:00:00"
  cpus: 2
  memory: 16G
  throttle: 16  # the most shards at once; times writer.concurrency, this is the load on the server
  modules: []  # such as [cuda/13.0]; PyTorch's default build is for CUDA 13, and needs driver 580 or newer
  container: null  # such as apptainer exec --nv toolhone.sif

stages:
  index: &one_gpu
    partition: null  # such as gpu
    gpus: 1
    gpu_type: null  # such as h100
    cpus: 8
    memory: 64G
    throttle: 8
  verify: {<<: *one_gpu, time: "12:00:00"}
  sample: *one_gpu
  play: *one_gpu
  evaluate: *one_gpu
  evolve: *one_gpu
  explore: *one_gpu
  teach: {<<: *one_gpu, gpus: 4, cpus: 16, memory: 200G}  # student.train.batch_size is a multiple of this
  examine: *one_gpu
  train:
    <<: *one_gpu
    nodes: 2
    gpus: 8  # on each node, with one rank for each
    cpus: 32
    memory: 400G
    warning_seconds: 600  # a step, and a checkpoint of the weights and the optimizer
    env: {NCCL_DEBUG: WARN}  # and NCCL_SOCKET_IFNAME, if the nodes have several networks

serve:
  <<: *one_gpu
  gpus: 4
  cpus: 16
  memory: 200G
  time: "24:00:00"
  wait_minutes: 30
  # vllm must be on the PATH, or come from this job's modules, setup or container.
  command: >-
    vllm serve {model} --host {host} --port {port} --tensor-parallel-size {gpus}
    --max-model-len 16384 --enable-auto-tool-choice --tool-call-parser hermes
