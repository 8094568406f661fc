# promtool test rules deploy/prometheus/rules.test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a target's very first alert fires at once, ends, and its next one fires again
    interval: 1m
    input_series:
      - series: stancewatch_last_alert_timestamp_seconds{instance="a",target="Apple",kind="stance_shift",direction="down",severity="warning"}
        values: _x10 600x29 2400x10
    alert_rule_test:
      - {alertname: StancewatchStanceShift, eval_time: 9m, exp_alerts: []}
      - alertname: StancewatchStanceShift
        eval_time: 10m
        exp_alerts:
          - exp_labels: {audience: analysts, target: Apple, direction: down, severity: warning}
            exp_annotations:
              summary: Stance toward Apple shifted down.
              runbook: docs/runbook.md#stancewatchstanceshift
      - {alertname: StancewatchSentimentShift, eval_time: 10m, exp_alerts: []}
      - {alertname: StancewatchStanceShift, eval_time: 26m, exp_alerts: []}
      - alertname: StancewatchStanceShift
        eval_time: 40m
        exp_alerts:
          - exp_labels: {audience: analysts, target: Apple, direction: down, severity: warning}
            exp_annotations:
              summary: Stance toward Apple shifted down.
              runbook: docs/runbook.md#stancewatchstanceshift

  - name: an alert outlives its worker, and two workers make one alert
    interval: 1m
    input_series:
      - series: stancewatch_last_alert_timestamp_seconds{instance="a",target="Apple",kind="stance_shift",direction="down",severity="warning"}
        values: _ 60 stale
      - series: stancewatch_last_alert_timestamp_seconds{instance="b",target="Apple",kind="stance_shift",direction="down",severity="warning"}
        values: _ _ 90 stale
    alert_rule_test:
      - alertname: StancewatchStanceShift
        eval_time: 12m
        exp_alerts:
          - exp_labels: {audience: analysts, target: Apple, direction: down, severity: warning}
            exp_annotations:
              summary: Stance toward Apple shifted down.
              runbook: docs/runbook.md#stancewatchstanceshift

  - name: each kind has its rule and keeps its severity
    interval: 1m
    input_series:
      - series: stancewatch_last_alert_timestamp_seconds{instance="a",target="Apple",kind="sentiment_shift",direction="up",severity="critical"}
        values: _ 60
      - series: stancewatch_last_alert_timestamp_seconds{instance="a",target="Apple",kind="volume_spike",direction="up",severity="warning"}
        values: _ 60
      - series: stancewatch_last_alert_timestamp_seconds{instance="a",target="Apple",kind="amplification",direction="up",severity="warning"}
        values: _ 60
    alert_rule_test:
      - alertname: StancewatchSentimentShift
        eval_time: 1m
        exp_alerts:
          - exp_labels: {audience: analysts, target: Apple, direction: up, severity: critical}
            exp_annotations:
              summary: Sentiment about Apple shifted up.
              runbook: docs/runbook.md#stancewatchsentimentshift
      - alertname: StancewatchVolumeSpike
        eval_time: 1m
        exp_alerts:
          - exp_labels: {audience: analysts, target: Apple, direction: up, severity: warning}
            exp_annotations:
              summary: Posts about Apple are far above their usual rate.
              runbook: docs/runbook.md#stancewatchvolumespike
      - alertname: StancewatchAmplification
        eval_time: 1m
        exp_alerts:
          - exp_labels: {audience: analysts, target: Apple, direction: up, severity: warning}
            exp_annotations:
              summary: Copies of one text are inflating the posts about Apple.
              runbook: docs/runbook.md#stancewatchamplification
      - {alertname: StancewatchStanceShift, eval_time: 1m, exp_alerts: []}

  - name: no series at all is one alert
    interval: 1m
    input_series: []
    alert_rule_test:
      - {alertname: StancewatchAbsent, eval_time: 4m, exp_alerts: []}
      - alertname: StancewatchAbsent
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Prometheus sees no Stancewatch process.
              runbook: docs/runbook.md#stancewatchabsent
      - {alertname: StancewatchNoPosts, eval_time: 40m, exp_alerts: []}

  - name: a healthy pipeline raises nothing
    interval: 1m
    input_series:
      - series: up{job="stancewatch"}
        values: 1x60
      - series: stancewatch_ready{component="triton"}
        values: 1x60
      - series: stancewatch_posts_total{source="twitter"}
        values: 0+1000x60
      - series: stancewatch_enriched_posts_total
        values: 0+500x60
      - series: stancewatch_rejected_total{stage="parse"}
        values: 0+10x60
      - series: stancewatch_late_mentions_total
        values: 0+5x60
      - series: stancewatch_lag_records{topic="tweets",partition="0"}
        values: 200x60
      - series: stancewatch_notifications_total{receiver="chat",result="failed"}
        values: 0+1x60
      - series: stancewatch_notifications_total{receiver="chat",result="delivered"}
        values: 0+1x60
      - series: stancewatch_notifications_total{receiver="chat",result="dropped"}
        values: 0x60
      - series: stancewatch_unexported_aggregates_total
        values: 0x60
    promql_expr_test:
      - {expr: ALERTS, eval_time: 60m, exp_samples: []}

  - name: one worker is down and another waits for Triton
    interval: 1m
    input_series:
      - series: up{job="stancewatch",instance="a"}
        values: 0x10
      - series: stancewatch_ready{instance="b",component="triton"}
        values: 1 0 1 0x10
    alert_rule_test:
      - alertname: StancewatchWorkerDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: stancewatch, instance: a, severity: warning}
            exp_annotations:
              summary: Worker a does not answer.
              runbook: docs/runbook.md#stancewatchworkerdown
      - {alertname: StancewatchNotReady, eval_time: 4m, exp_alerts: []}
      - alertname: StancewatchNotReady
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: b, component: triton, severity: critical}
            exp_annotations:
              summary: Worker b is waiting for triton.
              runbook: docs/runbook.md#stancewatchnotready

  - name: a stuck backlog fires and a shrinking one does not
    interval: 1m
    input_series:
      - series: stancewatch_lag_records{topic="tweets",partition="0"}
        values: 10000x30
      - series: stancewatch_lag_records{topic="tweets",partition="1"}
        values: 10000x30
      - series: stancewatch_lag_records{topic="weibo",partition="0"}
        values: 900000-1000x30
    alert_rule_test:
      - alertname: StancewatchFallingBehind
        eval_time: 16m
        exp_alerts:
          - exp_labels: {topic: tweets, severity: warning}
            exp_annotations:
              summary: Topic tweets is 20k records behind and not catching up.
              runbook: docs/runbook.md#stancewatchfallingbehind

  - name: the input dries up
    interval: 1m
    input_series:
      - series: stancewatch_enriched_posts_total
        values: 0x60
      - series: stancewatch_posts_total{source="twitter"}
        values: 0+10x10 100x50
    alert_rule_test:
      - {alertname: StancewatchNoPosts, eval_time: 30m, exp_alerts: []}
      - alertname: StancewatchNoPosts
        eval_time: 41m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No post has been read for about half an hour.
              runbook: docs/runbook.md#stancewatchnoposts

  - name: every record is rejected, so there has never been a post
    interval: 1m
    input_series:
      - series: stancewatch_enriched_posts_total
        values: 0x30
      - series: stancewatch_rejected_total{stage="parse"}
        values: 0+10x30
    alert_rule_test:
      - alertname: StancewatchNoPosts
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No post has been read for about half an hour.
              runbook: docs/runbook.md#stancewatchnoposts
      - alertname: StancewatchManyRejects
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 100% of records are being set aside.
              runbook: docs/runbook.md#stancewatchmanyrejects

  - name: a tenth of the records break inference, and a fifth are late
    interval: 1m
    input_series:
      - series: stancewatch_posts_total{source="twitter"}
        values: 0+100x30
      - series: stancewatch_rejected_total{stage="parse"}
        values: 0x30
      - series: stancewatch_rejected_total{stage="inference"}
        values: 0+10x30
      - series: stancewatch_enriched_posts_total
        values: 0+90x30
      - series: stancewatch_late_mentions_total
        values: 0+20x30
    alert_rule_test:
      - alertname: StancewatchManyRejects
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 10% of records are being set aside.
              runbook: docs/runbook.md#stancewatchmanyrejects
      - alertname: StancewatchManyLate
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Many posts arrive too late to be counted in their windows.
              runbook: docs/runbook.md#stancewatchmanylate

  - name: a receiver fails until its alert is given up
    interval: 1m
    input_series:
      - series: stancewatch_notifications_total{receiver="chat",result="failed"}
        values: 0+1x30
      - series: stancewatch_notifications_total{receiver="chat",result="delivered"}
        values: 0x30
      - series: stancewatch_notifications_total{receiver="chat",result="dropped"}
        values: 0x24 1x5
    alert_rule_test:
      - alertname: StancewatchNotificationsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {receiver: chat, severity: warning}
            exp_annotations:
              summary: Receiver chat is not taking alerts.
              runbook: docs/runbook.md#stancewatchnotificationsfailing
      - {alertname: StancewatchNotificationsDropped, eval_time: 20m, exp_alerts: []}
      - alertname: StancewatchNotificationsDropped
        eval_time: 25m
        exp_alerts:
          - exp_labels: {receiver: chat, severity: warning}
            exp_annotations:
              summary: Alerts for receiver chat were given up.
              runbook: docs/runbook.md#stancewatchnotificationsdropped

  - name: targets past the cap
    interval: 1m
    input_series:
      - series: stancewatch_unexported_aggregates_total
        values: 0 0 3
    alert_rule_test:
      - alertname: StancewatchTargetsNotExported
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: The input names more targets than are exported as metrics.
              runbook: docs/runbook.md#stancewatchtargetsnotexported
