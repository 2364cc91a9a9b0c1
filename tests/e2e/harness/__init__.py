"""Starts real Kafka, consumers, Prometheus, Alertmanager and lagwatch on loopback."""
