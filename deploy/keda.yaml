# Scales a consumer on the part of its delay that more members would cure. A stuck record, a hot
# partition and a rebalance loop add nothing to that. Use it with the Deployment of lagwatch: a
# group that is scaled to zero has no sidecar.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: billing
spec:
  scaleTargetRef:
    name: billing
  minReplicaCount: 1
  maxReplicaCount: 12  # The topic's partitions. More members would be idle.
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # A delay of zero does not say how many members are spare, so they go one at a time.
        scaleDown:
          policies: [{type: Pods, value: 1, periodSeconds: 600}]
  triggers:
    - type: prometheus
      name: scalable-delay
      metricType: Value
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        # Another cluster may have a group of the same name.
        query: >-
          max(lagwatch_group_scalable_delay_seconds{consumergroup="billing"}
          and on (job, instance, consumergroup) lagwatch_group_labels{kafka_cluster="prod"})
        threshold: "60"
        # Otherwise a delay that is unknown reads as zero, and scales the consumer down.
        ignoreNullValues: "false"
    # Keeps the members that it has while it is late, whatever the cause.
    - type: prometheus
      name: members-while-late
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: >-
          max(kafka_consumergroup_members{consumergroup="billing"}
          and on (job, instance, consumergroup) lagwatch_group_delay_seconds > 60
          and on (job, instance, consumergroup) lagwatch_group_labels{kafka_cluster="prod"})
          or vector(0)
        threshold: "1"
