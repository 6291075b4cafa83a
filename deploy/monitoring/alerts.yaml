# What each alert means, and what to do: docs/reference/monitoring.md.
groups:
  - name: replyslip
    rules:
      - alert: ReplySlipServiceDown
        expr: >
          absent(replyslip_running{component="gateway"}) or absent(replyslip_running{component="auth"})
          or absent(replyslip_running{component="tasks"}) or absent(replyslip_running{component="dispatcher"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No {{ $labels.component }} replica is being scraped.

      - alert: ReplySlipCallsFailing
        expr: >
          sum(rate(replyslip_calls_total{component="gateway", code=~"internal_error|unavailable", name!="GET /readyz"}[5m]))
          / sum(rate(replyslip_calls_total{kind="http", name!~"GET /(healthz|readyz)"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail."

      - alert: ReplySlipOverloaded
        expr: sum(rate(replyslip_calls_total{component="gateway", code="overloaded"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Calls are being refused for lack of room.

      - alert: ReplySlipSlowCalls
        expr: >
          histogram_quantile(0.99, sum by (component, le) (
            rate(replyslip_call_duration_seconds_bucket{kind="grpc", name!~".*/(Wait|AwaitChange|AwaitAddressedTask|PollWakes|TestWake|AttemptDueWakes|UploadFile|DownloadFile)"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of the calls to {{ $labels.component }} take more than a second.

      - alert: ReplySlipWakesLate
        expr: max(replyslip_oldest_due_wake_seconds) > 120
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A webhook wake has been due for {{ $value | humanizeDuration }}.

      - alert: ReplySlipBacklogUnknown
        expr: absent(replyslip_webhook_backlog) and on () count(replyslip_running{component="dispatcher"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No dispatcher can read the outbox.

      - alert: ReplySlipWebhooksFailing
        expr: >
          sum(rate(replyslip_webhook_attempts_total{outcome!="delivered"}[15m])) / sum(rate(replyslip_webhook_attempts_total[15m])) > 0.9
          and sum(increase(replyslip_webhook_attempts_total[15m])) > 50
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Nearly all webhook attempts fail.

      - alert: ReplySlipDatabasePoolFull
        expr: rate(replyslip_db_wait_seconds_total[5m]) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Queries of {{ $labels.component }} queue for a connection.

      - alert: ReplySlipDiskFull
        expr: max(replyslip_disk_refusing) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The database's disk is nearly full, so new tasks and messages are refused.

      - alert: ReplySlipFileStoreFailing
        expr: sum(increase(replyslip_file_store_failures_total[15m])) >= 3
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The store of files fails, so some files cannot be uploaded, downloaded or deleted.

      - alert: ReplySlipRetentionStuck
        expr: time() - max by (component) (replyslip_retention_last_success_timestamp_seconds) > 3600
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.component }} service has not finished deleting old rows for hours.
