# The default partition, with no GPU. Copy this file to change it; docs/slurm.md lists every key.
defaults:
  partition: null  # the cluster's own default, as for account and qos
  account: null
  qos: null
  time: "2:00:00"
  cpus: 2
  memory: 8G
  throttle: 16  # the most shards at once
  modules: []  # such as [python/3.11]
  container: null  # such as apptainer exec toolhone.sif

stages:
  train: {cpus: 4, memory: 16G, time: "4:00:00"}
  teach: {cpus: 4, memory: 16G, time: "4:00:00"}
