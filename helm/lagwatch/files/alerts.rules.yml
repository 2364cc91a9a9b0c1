# lagwatch's alerts as Prometheus rules, for those who do not let lagwatch push to Alertmanager.
# The labels are those of a pushed alert plus the target's own, less any that name one copy.
#
# The selector on `job` appears in every query: replace it if your job has another name.
groups:
  - name: lagwatch.alerts
    rules:
      # The copies' alerts as one series, whose value is when it was last known to hold.
      #
      # It outlives the copy that raised it: for as long as a new copy cannot give its group the
      # all-clear, and for four windows with no word at all. Any copy that sees it end, ends it.
      - record: lagwatch:alert_seen:timestamp
        expr: |
          max without (
            instance, pod, container, endpoint, service, node, kubernetes_pod_name, kubernetes_node,
            pod_template_hash, controller_revision_hash, statefulset_kubernetes_io_pod_name,
            apps_kubernetes_io_pod_index, app_kubernetes_io_version, helm_sh_chart
          ) (timestamp(lagwatch_alert{job=~".*lagwatch.*"}))
          or (
            0 * lagwatch:alert_seen:timestamp{job=~".*lagwatch.*"} + time()
              and on (job, kafka_cluster, consumergroup) lagwatch_group_all_clear{job=~".*lagwatch.*"} == 0
            or lagwatch:alert_seen:timestamp{job=~".*lagwatch.*"}
              > on (job) group_left () time() - 4 * max by (job) (last_over_time(lagwatch_window_seconds{job=~".*lagwatch.*"}[6h]))
          )
          unless on (job, kafka_cluster, consumergroup) lagwatch_group_all_clear{job=~".*lagwatch.*"} == 1
          unless on (job, kafka_cluster, consumergroup, topic, shard, alert, severity) lagwatch_alert_resolved{job=~".*lagwatch.*"}

      - alert: KafkaLagGrowing
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaLagGrowing"})
        # `alertname` says the same, and a pushed alert has no such label.
        labels: &labels {alert: ""}
        annotations:
          summary: Consumers are slower than producers.
          # The cause can change during an incident, so it is looked up here and is not a label.
          description: &description >-
            {{ $labels.alert }} on Kafka cluster {{ $labels.kafka_cluster }}
            {{- with $labels.consumergroup }}, group {{ . }}{{ end }}
            {{- with $labels.topic }}, topic {{ . }}{{ end }}.
            {{- $info := printf "lagwatch_alert_info{alert=%q,kafka_cluster=%q,consumergroup=%q,topic=%q}" $labels.alert $labels.kafka_cluster $labels.consumergroup $labels.topic }}
            {{- with printf "%s or on () last_over_time(%s[2h])" $info $info | query }}
            {{- with first . | label "cause" }}{{ if ne . "unknown" }} Likely cause: {{ . }}.{{ end }}{{ end }}
            {{- end }} lagwatch's status page has the evidence and what to do next.

      - alert: KafkaHotPartition
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaHotPartition"})
        labels: *labels
        annotations:
          summary: A few partitions fall behind while the rest keep up.
          description: *description

      - alert: KafkaPartitionStuck
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaPartitionStuck"})
        labels: *labels
        annotations:
          summary: A partition's commit stands still while records wait.
          description: *description

      - alert: KafkaGroupStopped
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaGroupStopped"})
        labels: *labels
        annotations:
          summary: A group has no member and no commit while records wait.
          description: *description

      - alert: KafkaConsumerRebalanceLoop
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaConsumerRebalanceLoop"})
        labels: *labels
        annotations:
          summary: A group keeps rebalancing, and no rollout explains it.
          description: *description

      - alert: KafkaConsumerRebalanceStuck
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaConsumerRebalanceStuck"})
        labels: *labels
        annotations:
          summary: One rebalance does not end.
          description: *description

      - alert: KafkaConsumerRebalanceStorm
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaConsumerRebalanceStorm"})
        labels: *labels
        annotations:
          summary: Many groups keep rebalancing together.
          description: *description

      - alert: KafkaMemberHung
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaMemberHung"})
        labels: *labels
        annotations:
          summary: A member was evicted for its poll interval, and has not returned.
          description: *description

      - alert: KafkaLagHigh
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaLagHigh"})
        labels: *labels
        annotations:
          summary: Lag is over a limit that you set.
          description: *description

      - alert: KafkaRetentionRisk
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaRetentionRisk"})
        labels: *labels
        annotations:
          summary: Retention will soon delete unread records.
          description: *description

      - alert: KafkaRecordsLost
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaRecordsLost"})
        labels: *labels
        annotations:
          summary: Records were deleted before the group read them.
          description: *description

      - alert: KafkaOffsetsExpiring
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaOffsetsExpiring"})
        labels: *labels
        annotations:
          summary: A group that is expected back is about to lose its commits.
          description: *description

      - alert: KafkaTransactionHanging
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaTransactionHanging"})
        labels: *labels
        annotations:
          summary: An open transaction holds the last stable offset back.
          description: *description

      - alert: KafkaOffsetsRewound
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaOffsetsRewound"})
        labels: *labels
        annotations:
          summary: A commit went back, so records are read again.
          description: *description

      - alert: KafkaOffsetsSkipped
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaOffsetsSkipped"})
        labels: *labels
        annotations:
          summary: A commit jumped a backlog that nobody can have read.
          description: *description

      - alert: KafkaIdleMembers
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaIdleMembers"})
        labels: *labels
        annotations:
          summary: A group has more members than partitions.
          description: *description

      - alert: KafkaDeadLettersGrowing
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaDeadLettersGrowing"})
        labels: *labels
        annotations:
          summary: A dead-letter topic keeps receiving records.
          description: *description

      - alert: KafkaTopicSilent
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaTopicSilent"})
        labels: *labels
        annotations:
          summary: A consumed topic with steady input has had none for unusually long.
          description: *description

      - alert: KafkaUnderReplicated
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaUnderReplicated"})
        labels: *labels
        annotations:
          summary: A broker stays out of in-sync replica sets.
          description: *description

      - alert: KafkaUnderMinIsr
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaUnderMinIsr"})
        labels: *labels
        annotations:
          summary: Too few replicas are in sync, so acks=all writes fail.
          description: *description

      - alert: KafkaPartitionOffline
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="KafkaPartitionOffline"})
        labels: *labels
        annotations:
          summary: Partitions have no leader.
          description: *description

      - alert: LagwatchBlind
        expr: max without (job) (lagwatch:alert_seen:timestamp{job=~".*lagwatch.*", alert="LagwatchBlind"})
        labels: *labels
        annotations:
          summary: lagwatch cannot see the cluster, or a lasting part of it.
          description: *description
