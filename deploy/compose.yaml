# docker compose --profile cpu up --build      (or --profile gpu); see docs/deploying.md

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # rotates

x-stancewatch: &stancewatch
  <<: *service
  build: {context: .., dockerfile: deploy/Dockerfile, target: stancewatch}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  depends_on:
    kafka: {condition: service_healthy}

x-triton: &triton
  <<: *service
  shm_size: 1gb  # the Python backend passes tensors through it
  networks:
    default:
      aliases: [triton]
  healthcheck:
    test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/v2/health/ready"]
    start_period: 2m

services:
  kafka:
    <<: *service
    image: apache/kafka:4.1.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s
      start_period: 1m

  triton-cpu:
    <<: *triton
    profiles: [cpu]
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: triton-cpu
      args: {INSTANCES: "${TRITON_INSTANCES:-2}"}

  triton-gpu:
    <<: *triton
    profiles: [gpu]
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: triton-gpu
      args: {INSTANCES: "${TRITON_INSTANCES:-2}"}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  worker:
    <<: *stancewatch
    command: [worker, --config, /etc/stancewatch/stancewatch.yaml]
    environment:
      STANCEWATCH_KAFKA__BOOTSTRAP: kafka:19092
      STANCEWATCH_TRITON__URL: triton:8001
      STANCEWATCH_METRICS__HOST: 0.0.0.0
    volumes:
      - ./config:/etc/stancewatch:ro
      - ./secrets:/run/secrets:ro
      - page:/data:ro  # for the models that the page adapts
    stop_grace_period: 45s
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:9464/ready')"]
      start_period: 2m
    deploy:
      replicas: 2

  page:
    <<: *stancewatch
    command: [serve, --config, /etc/stancewatch/stancewatch.yaml]
    environment:
      STANCEWATCH_KAFKA__BOOTSTRAP: kafka:19092
      STANCEWATCH_PAGE__HOST: 0.0.0.0
      STANCEWATCH_PAGE__TOKEN: ${PAGE_TOKEN:?set PAGE_TOKEN in deploy/.env to a secret of at least 16 characters}
      STANCEWATCH_STORE__PATH: /data/store.sqlite
    ports: ["127.0.0.1:8765:8765"]
    volumes:
      - ./config:/etc/stancewatch:ro
      - page:/data
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8765/healthz')"]
      start_period: 1m

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d
      - --web.external-url=http://127.0.0.1:9090
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  alertmanager:
    <<: *service
    image: prom/alertmanager:v0.28.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
      - --web.external-url=http://127.0.0.1:9093
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./alertmanager:/etc/alertmanager:ro
      - ./secrets:/run/secrets:ro
      - alertmanager:/alertmanager

  grafana:
    <<: *service
    image: grafana/grafana:12.3.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set GRAFANA_PASSWORD in deploy/.env}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/stancewatch-targets.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

volumes:
  kafka:
  page:
  prometheus:
  alertmanager:
  grafana:
