# GPUs on one node. A model with no base_url runs inside each job. Copy this file, and fill in your site's names.
defaults:
  partition: null  # such as cpu
  account: null
  qos: null
  time: "4:00:00"
  cpus: 4
  memory: 32G
  throttle: 16  # the most shards at once
  modules: []  # such as [cuda/13.0]; PyTorch's default build is for CUDA 13, and needs driver 580 or newer
  container: null  # such as apptainer exec --nv toolhone.sif

stages:
  index: &one_gpu
    partition: null  # such as gpu
    gpus: 1
    gpu_type: null  # such as a100
    throttle: 2
  write: *one_gpu
  verify: *one_gpu
  sample: *one_gpu
  play: *one_gpu
  grade: *one_gpu  # for a judge; without one, drop this line
  evaluate: *one_gpu
  evolve: *one_gpu
  explore: *one_gpu
  teach: *one_gpu
  examine: *one_gpu
  train: {<<: *one_gpu, gpus: 2, cpus: 8, memory: 96G, time: "8:00:00"}  # one rank for each GPU

# To serve the writer with vLLM, uncomment this and take write and grade off the list above.
# serve: {<<: *one_gpu, time: "12:00:00"}
