targets:
  - name: Joe Biden
    match: [biden, "@JoeBiden", 拜登]
kafka:
  bootstrap: kafka-bootstrap.kafka:9092  # also in scaling.yaml
  partitions: 6
triton:
  url: triton:8001
metrics:
  host: 0.0.0.0
page:
  host: 0.0.0.0
store:
  path: /data/store.sqlite
