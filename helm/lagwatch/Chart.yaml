apiVersion: v2
name: lagwatch
description: Watches a Kafka cluster's consumer groups, and says why they lag
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.28.0-0"
