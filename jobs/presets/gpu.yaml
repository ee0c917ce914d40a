# A GPU machine or cluster. The language model leaves a share of each GPU to the scorers.
# These figures are for 48 GB. On one machine, jobs/gpus.py fits them to the GPU that it has.
engine:
  kind: vllm
  model: Qwen/Qwen3-8B
  concurrency: 256
  gpu_memory: 0.8
second_writer:
  model: ibm-granite/granite-3.3-8b-instruct
referee:
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
kazakh:
  model: issai/Qwen3.5-9B-Kazakh
classifier:
  models:
    - AbdullahBarayan/ModernBERT-base-doc_en-Cefr
    - AbdullahBarayan/ModernBERT-base-doc_sent_en-Cefr
    - AbdullahBarayan/ModernBERT-base-reference_AllLang2-Cefr2
lexical:
  analyser: stanza
shards:
  rows: 1000
cluster:
  ray: local
  items: 512
  patience: 1800  # a spot node can take a quarter of an hour to replace
  # Ceilings: the pools grow with the backlog, to the cluster's size or --max-gpus.
  engine: {cpus: 1, gpus: 0.85, max_replicas: 1000}
  scorers: {cpus: 1, gpus: 0.15, max_replicas: 1000}
  lexical: {cpus: 1, max_replicas: 1000}
