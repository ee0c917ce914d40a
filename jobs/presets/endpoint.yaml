# Laid over either preset by --endpoint: the server does the generating, and is taken to hold a strong model.
engine:
  kind: endpoint
  model: null
cluster:
  items: 128
  engine: {cpus: 0.5, max_replicas: 1}
ez_scalar: {critique_tokens: 200, vote_tokens: 150}
saga: {list_tokens: 250, remembered_turns: null}
