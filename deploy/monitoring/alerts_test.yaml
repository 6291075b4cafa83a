# promtool test rules deploy/monitoring/alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a healthy relay with held waits, refused results and one dead receiver is quiet
    interval: 1m
    input_series:
      - {series: 'replyslip_running{component="gateway"}', values: 1x480}
      - {series: 'replyslip_running{component="auth"}', values: 1x480}
      - {series: 'replyslip_running{component="tasks"}', values: 1x480}
      - {series: 'replyslip_running{component="dispatcher"}', values: 1x480}
      - {series: 'replyslip_calls_total{component="gateway", kind="http", name="/api/mcp", code="ok"}', values: 0+600x480}
      - {series: 'replyslip_calls_total{component="gateway", kind="http", name="GET /readyz", code="unavailable"}', values: 0+60x480}
      - {series: 'replyslip_calls_total{component="gateway", kind="tool", name="wait", code="canceled"}', values: 0+100x480}
      - {series: 'replyslip_calls_total{component="gateway", kind="tool", name="complete_task", code="result_schema_mismatch"}', values: 0+100x480}
      - {series: 'replyslip_call_duration_seconds_bucket{component="tasks", kind="grpc", name="TaskService/Wait", le="2.5"}', values: 0x480}
      - {series: 'replyslip_call_duration_seconds_bucket{component="tasks", kind="grpc", name="TaskService/Wait", le="+Inf"}', values: 0+100x480}
      - {series: replyslip_webhook_backlog, values: 100x480}
      - {series: replyslip_oldest_due_wake_seconds, values: 60x480}
      - {series: 'replyslip_webhook_attempts_total{outcome="retry"}', values: 0+1x480}
      - {series: 'replyslip_db_wait_seconds_total{component="tasks"}', values: 0+6x480}
      - {series: 'replyslip_retention_last_success_timestamp_seconds{component="auth"}', values: 0+60x480}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 8h, exp_samples: []}

  - name: a service and the backlog go missing
    interval: 1m
    input_series:
      - {series: 'replyslip_running{component="gateway"}', values: 1x20}
      - {series: 'replyslip_running{component="auth"}', values: 1x20}
      - {series: 'replyslip_running{component="dispatcher"}', values: 1x20}
      - {series: 'replyslip_running{component="tasks"}', values: 1 1 1 stale}
      - {series: replyslip_webhook_backlog, values: 0 0 0 stale}
    alert_rule_test:
      - {alertname: ReplySlipServiceDown, eval_time: 4m}
      - alertname: ReplySlipServiceDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, component: tasks}
            exp_annotations: {summary: No tasks replica is being scraped.}
      - alertname: ReplySlipBacklogUnknown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No dispatcher can read the outbox.}

  - name: calls fail, are refused and are slow
    interval: 1m
    input_series:
      - {series: 'replyslip_calls_total{component="gateway", kind="http", name="/api/mcp", code="ok"}', values: 0+600x30}
      - {series: 'replyslip_calls_total{component="gateway", kind="tool", name="create_task", code="unavailable"}', values: 0+60x30}
      - {series: 'replyslip_calls_total{component="tasks", kind="grpc", name="TaskService/CreateTask", code="unavailable"}', values: 0+60x30}
      - {series: 'replyslip_calls_total{component="gateway", kind="tool", name="create_task", code="overloaded"}', values: 0+60x30}
      - {series: 'replyslip_call_duration_seconds_bucket{component="tasks", kind="grpc", name="TaskService/CreateTask", le="1"}', values: 0+90x30}
      - {series: 'replyslip_call_duration_seconds_bucket{component="tasks", kind="grpc", name="TaskService/CreateTask", le="2.5"}', values: 0+100x30}
      - {series: 'replyslip_call_duration_seconds_bucket{component="tasks", kind="grpc", name="TaskService/CreateTask", le="+Inf"}', values: 0+100x30}
      - {series: 'replyslip_db_wait_seconds_total{component="tasks"}', values: 0+300x30}
    alert_rule_test:
      - alertname: ReplySlipCallsFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: 10% of requests fail.}
      - alertname: ReplySlipOverloaded
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Calls are being refused for lack of room.}
      - alertname: ReplySlipSlowCalls
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, component: tasks}
            exp_annotations: {summary: Over 1% of the calls to tasks take more than a second.}
      - alertname: ReplySlipDatabasePoolFull
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, component: tasks}
            exp_annotations: {summary: Queries of tasks queue for a connection.}

  - name: wakes are late or fail, and retention has stopped
    interval: 1m
    input_series:
      - {series: 'replyslip_oldest_due_wake_seconds{instance="a"}', values: 0+60x30}
      - {series: 'replyslip_oldest_due_wake_seconds{instance="b"}', values: 0+60x30}
      - {series: 'replyslip_webhook_attempts_total{outcome="retry"}', values: 0+100x40}
      - {series: 'replyslip_webhook_attempts_total{outcome="delivered"}', values: 0+1x40}
      - {series: 'replyslip_retention_last_success_timestamp_seconds{component="tasks"}', values: 0x480}
    alert_rule_test:
      - {alertname: ReplySlipWakesLate, eval_time: 5m}
      - alertname: ReplySlipWakesLate
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: A webhook wake has been due for 10m 0s.}
      - alertname: ReplySlipWebhooksFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Nearly all webhook attempts fail.}
      - alertname: ReplySlipRetentionStuck
        eval_time: 8h
        exp_alerts:
          - exp_labels: {severity: warning, component: tasks}
            exp_annotations: {summary: The tasks service has not finished deleting old rows for hours.}

  - name: the disk fills up
    interval: 1m
    input_series:
      - {series: 'replyslip_disk_refusing{component="tasks"}', values: 0x5 1x5}
    alert_rule_test:
      - {alertname: ReplySlipDiskFull, eval_time: 5m}
      - alertname: ReplySlipDiskFull
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The database's disk is nearly full, so new tasks and messages are refused."}

  - name: the store of files fails once, and later for good
    interval: 1m
    input_series:
      - {series: 'replyslip_file_store_failures_total{component="tasks"}', values: 0x5 1x24 2+1x20}
    alert_rule_test:
      - {alertname: ReplySlipFileStoreFailing, eval_time: 20m}
      - alertname: ReplySlipFileStoreFailing
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The store of files fails, so some files cannot be uploaded, downloaded or deleted."}
