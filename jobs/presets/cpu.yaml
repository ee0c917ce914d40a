# A laptop. Everything runs in this process and no port is opened.
engine:
  kind: onnx
  model: ibm-granite/granite-3.3-2b-instruct
second_writer:
  model: HuggingFaceTB/SmolLM2-1.7B-Instruct
referee:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
shards:
  rows: 16
cluster:
  items: 32
# Small models ramble, and every token is slow.
ez_scalar: {critique_tokens: 48, vote_tokens: 40}
saga: {list_tokens: 48, remembered_turns: 2}
