apiVersion: v2
name: example-consumer
description: A Kafka consumer with lagwatch beside it
version: 0.2.0
dependencies:
  - {name: lagwatch-sidecar, version: 0.2.0, repository: "file://../lagwatch-sidecar"}
