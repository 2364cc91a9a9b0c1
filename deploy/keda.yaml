# Scales a consumer on how far behind it is, in seconds. Use it with the Deployment of lagwatch:
# a group that is scaled to zero has no sidecar.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: billing
spec:
  scaleTargetRef:
    name: billing
  minReplicaCount: 1
  maxReplicaCount: 12  # The topic's partitions. More members would be idle.
  triggers:
    - type: prometheus
      metricType: Value
      metadata:
        serverAddress: http://prometheus-operated.monitoring:9090
        query: max(lagwatch_group_lag_seconds{consumergroup="billing"})
        threshold: "60"
        # Otherwise a lag that is unknown reads as zero, and scales the consumer down.
        ignoreNullValues: "false"
