# Copy this to /etc/lagwatch/lagwatch.yaml. `lagwatch config check --config FILE` validates it.
brokers: [localhost:9092]
# alertmanager: [http://localhost:9093]
