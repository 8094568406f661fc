route:
  receiver: operators
  group_by: [alertname]
  routes:
    - matchers: ['audience="analysts"']
      receiver: analysts
      group_by: [alertname, target, direction]
      group_wait: 5s

inhibit_rules:
  # A worker that waits for Kafka or Triton explains both.
  - source_matchers: ['alertname="StancewatchNotReady"']
    target_matchers: ['alertname=~"StancewatchFallingBehind|StancewatchNoPosts"']

# Until a receiver is given somewhere to send to, its alerts show only on Alertmanager's own page.
# Files in deploy/secrets/ appear in /run/secrets/.
receivers:
  - name: analysts
    # webhook_configs:
    #   - url_file: /run/secrets/analysts_webhook
    #     send_resolved: false  # a shift does not end when its notification does
  - name: operators
    # slack_configs:
    #   - api_url_file: /run/secrets/operators_slack
    #     send_resolved: true
