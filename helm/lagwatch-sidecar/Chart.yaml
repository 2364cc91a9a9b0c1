apiVersion: v2
name: lagwatch-sidecar
description: Templates that add lagwatch to a Kafka consumer's pod
type: library
version: 0.2.0
kubeVersion: ">=1.29.0-0"
