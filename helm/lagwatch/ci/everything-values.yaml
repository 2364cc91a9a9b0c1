brokers: [kafka-0:9093, kafka-1:9093]
alertmanager: [http://alertmanager-operated:9093]
replicaCount: 2
config:
  max_series: 2000000
  rules: {KafkaLagGrowing: {min_lag: 1000}}
tls: {caSecret: kafka-ca}
sasl: {mechanism: SCRAM-SHA-512, username: lagwatch, passwordSecret: kafka-password}
commonLabels: {team: platform}
env: [{name: LAGWATCH_LOG_FORMAT, value: json}]
extraArgs: [--push-info]
tolerations: [{key: monitoring, operator: Exists}]
serviceMonitor: {enabled: true, additionalLabels: {release: stack}}
prometheusRule: {enabled: true}
dashboard: {enabled: true}
networkPolicy: {enabled: true, from: [{podSelector: {}}], egress: [{ports: [{port: 9093}]}]}
podDisruptionBudget: {enabled: true}
