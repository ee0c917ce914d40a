# Laid over either preset by --endpoint: the server does the generating, and is taken to hold a strong model.
engine:
  kind: endpoint
  model: null
ladder:
  unit: paragraph
cluster:
  engine: {cpus: 0.5}
