apiVersion: 1
providers:
  - name: stancewatch
    folder: Stancewatch
    type: file
    options:
      path: /etc/grafana/dashboards
