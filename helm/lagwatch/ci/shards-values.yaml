brokers: [main-kafka-bootstrap:9093]
strimzi: {cluster: main, user: lagwatch}
shards: 3
persistence: {enabled: true}
serviceMonitor: {enabled: true}
prometheusRule: {enabled: true, objective: true}
config: {external_url: "https://lagwatch.example.com/{shard}"}
