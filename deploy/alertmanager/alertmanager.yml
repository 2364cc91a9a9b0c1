# Routes lagwatch's alerts by the `team` label that its `overrides` add. Fill in the receivers.
route:
  receiver: kafka-platform
  group_by: [alertname, kafka_cluster, consumergroup]
  routes:
    - matchers: [severity="info"]
      receiver: nobody
    - matchers: [scope="group", team="payments"]
      receiver: payments

inhibit_rules:
  # A group's critical alert mutes that group's warnings, and no other group's. Those of a
  # coming loss of records or commits say something more, and stay.
  - source_matchers: [scope="group", severity="critical"]
    target_matchers:
      - scope="group"
      - severity="warning"
      - alertname!~"KafkaRetentionRisk|KafkaOffsetsExpiring"
    equal: [kafka_cluster, consumergroup]
  - source_matchers: [alertname=~"KafkaUnderMinIsr|KafkaPartitionOffline"]
    target_matchers: [alertname="KafkaUnderReplicated"]
    equal: [kafka_cluster]

receivers:
  - name: kafka-platform
  - name: payments
  - name: nobody
