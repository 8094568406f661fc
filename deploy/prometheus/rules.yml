groups:
  # Stancewatch decides what is a shift; these rules only carry its alerts, with their own severity, for 15 minutes.
  # max_over_time keeps an alert firing when its worker restarts, so that nobody is told twice.
  - name: stancewatch-opinion
    rules:
      - alert: StancewatchStanceShift
        expr: |
          time() - max by (target, direction, severity) (
            max_over_time(stancewatch_last_alert_timestamp_seconds{kind="stance_shift"}[15m])
          ) < 900
        labels:
          audience: analysts
        annotations:
          summary: Stance toward {{ $labels.target }} shifted {{ $labels.direction }}.
          runbook: docs/runbook.md#stancewatchstanceshift

      - alert: StancewatchSentimentShift
        expr: |
          time() - max by (target, direction, severity) (
            max_over_time(stancewatch_last_alert_timestamp_seconds{kind="sentiment_shift"}[15m])
          ) < 900
        labels:
          audience: analysts
        annotations:
          summary: Sentiment about {{ $labels.target }} shifted {{ $labels.direction }}.
          runbook: docs/runbook.md#stancewatchsentimentshift

      - alert: StancewatchVolumeSpike
        expr: |
          time() - max by (target, direction, severity) (
            max_over_time(stancewatch_last_alert_timestamp_seconds{kind="volume_spike"}[15m])
          ) < 900
        labels:
          audience: analysts
        annotations:
          summary: Posts about {{ $labels.target }} are far above their usual rate.
          runbook: docs/runbook.md#stancewatchvolumespike

      - alert: StancewatchAmplification
        expr: |
          time() - max by (target, direction, severity) (
            max_over_time(stancewatch_last_alert_timestamp_seconds{kind="amplification"}[15m])
          ) < 900
        labels:
          audience: analysts
        annotations:
          summary: Copies of one text are inflating the posts about {{ $labels.target }}.
          runbook: docs/runbook.md#stancewatchamplification

  - name: stancewatch-pipeline
    rules:
      - alert: StancewatchAbsent
        expr: absent(stancewatch_enriched_posts_total)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Prometheus sees no Stancewatch process.
          runbook: docs/runbook.md#stancewatchabsent

      - alert: StancewatchWorkerDown
        expr: up{job="stancewatch"} == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Worker {{ $labels.instance }} does not answer.
          runbook: docs/runbook.md#stancewatchworkerdown

      - alert: StancewatchNotReady
        expr: stancewatch_ready == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Worker {{ $labels.instance }} is waiting for {{ $labels.component }}.
          runbook: docs/runbook.md#stancewatchnotready

      - alert: StancewatchFallingBehind
        expr: |
          sum by (topic) (stancewatch_lag_records) > 10000
          unless sum by (topic) (stancewatch_lag_records) < sum by (topic) (stancewatch_lag_records offset 10m)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Topic {{ $labels.topic }} is {{ $value | humanize }} records behind and not catching up.
          runbook: docs/runbook.md#stancewatchfallingbehind

      - alert: StancewatchNoPosts
        expr: count(stancewatch_enriched_posts_total) unless sum(rate(stancewatch_posts_total[5m])) > 0
        for: 25m
        labels:
          severity: warning
        annotations:
          summary: No post has been read for about half an hour.
          runbook: docs/runbook.md#stancewatchnoposts

      - alert: StancewatchManyRejects
        expr: |
          sum(rate(stancewatch_rejected_total[10m]))
          / sum(rate(stancewatch_rejected_total{stage="parse"}[10m]) or rate(stancewatch_posts_total[10m])) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value | humanizePercentage }} of records are being set aside.'
          runbook: docs/runbook.md#stancewatchmanyrejects

      - alert: StancewatchManyLate
        expr: sum(rate(stancewatch_late_mentions_total[10m])) / sum(rate(stancewatch_enriched_posts_total[10m])) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Many posts arrive too late to be counted in their windows.
          runbook: docs/runbook.md#stancewatchmanylate

      - alert: StancewatchNotificationsFailing
        expr: |
          sum by (receiver) (increase(stancewatch_notifications_total{result="failed"}[10m])) > 0
          unless sum by (receiver) (increase(stancewatch_notifications_total{result="delivered"}[10m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Receiver {{ $labels.receiver }} is not taking alerts.
          runbook: docs/runbook.md#stancewatchnotificationsfailing

      - alert: StancewatchNotificationsDropped
        expr: sum by (receiver) (increase(stancewatch_notifications_total{result="dropped"}[1h])) > 0
        labels:
          severity: warning
        annotations:
          summary: Alerts for receiver {{ $labels.receiver }} were given up.
          runbook: docs/runbook.md#stancewatchnotificationsdropped

      - alert: StancewatchTargetsNotExported
        expr: sum(increase(stancewatch_unexported_aggregates_total[1h])) > 0
        labels:
          severity: info
        annotations:
          summary: The input names more targets than are exported as metrics.
          runbook: docs/runbook.md#stancewatchtargetsnotexported
