# A GPU machine or cluster. The language model leaves a share of each GPU to the scorers.
engine:
  kind: vllm
  model: Qwen/Qwen3-8B
  concurrency: 256
  gpu_memory: 0.8
second_writer:
  model: ibm-granite/granite-3.3-8b-instruct
referee:
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
ladder:
  unit: paragraph
shards:
  rows: 1000
cluster:
  ray: local
  items: 512
  engine: {cpus: 1, gpus: 0.85}
  scorers: {cpus: 1, gpus: 0.15}
  lexical: {cpus: 1, max_replicas: 4}
