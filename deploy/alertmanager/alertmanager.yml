# Routes lagwatch's alerts by the `team` label that its `overrides` add. Put in your own teams,
# secrets and addresses. docs/on-call.md walks through it.
templates: [lagwatch.tmpl]

route:
  receiver: kafka-platform
  # With `alertname`, a warning of loss is a notification of its own.
  group_by: [alertname, kafka_cluster, consumergroup]
  routes:
    - matchers: [severity="info"]
      receiver: nobody
    - matchers: [scope="group", team="payments"]
      receiver: payments
    - matchers: [scope="group", team="reporting"]
      receiver: reporting

inhibit_rules:
  # A group's critical alert mutes that group's warnings, and no other group's. Those about a loss
  # of records or commits say something more, and stay.
  - source_matchers: [scope="group", severity="critical"]
    target_matchers:
      - scope="group"
      - severity="warning"
      - alertname!~"KafkaRetentionRisk|KafkaRecordsLost|KafkaOffsetsExpiring|KafkaOffsetsSkipped"
    equal: [kafka_cluster, consumergroup]

receivers:
  - name: kafka-platform
    slack_configs:
      - api_url_file: /etc/alertmanager/secrets/slack-webhook
        send_resolved: true
        title: '{{ template "lagwatch.slack.title" . }}'
        title_link: '{{ template "lagwatch.link" . }}'
        fallback: '{{ template "lagwatch.slack.title" . }}'
        color: '{{ template "lagwatch.slack.color" . }}'
        text: '{{ template "lagwatch.slack.text" . }}'

  - name: payments
    pagerduty_configs:
      - routing_key_file: /etc/alertmanager/secrets/pagerduty-key
        description: '{{ template "lagwatch.title" . }}'
        severity: '{{ template "lagwatch.pagerduty.severity" . }}'
        client: lagwatch
        client_url: '{{ template "lagwatch.link" . }}'
        links:
          - {text: Incident, href: '{{ template "lagwatch.link" . }}'}
          - {text: Runbook, href: '{{ template "lagwatch.runbook" . }}'}
        # In place of Alertmanager's own two, which list every label.
        details:
          firing: '{{ template "lagwatch.text" . }}'
          resolved: ""

  - name: reporting
    email_configs:
      - to: reporting@example.com
        from: alertmanager@example.com
        smarthost: smtp.example.com:587
        send_resolved: true
        headers:
          Subject: '{{ template "lagwatch.title" . }}'
        text: '{{ template "lagwatch.text" . }}'
        html: '{{ template "lagwatch.email.html" . }}'

  - name: nobody
