global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

# Compose gives a service's name one address for each replica.
scrape_configs:
  - job_name: stancewatch
    dns_sd_configs:
      - {names: [worker], type: A, port: 9464}
  - job_name: triton
    dns_sd_configs:
      - {names: [triton], type: A, port: 8002}
