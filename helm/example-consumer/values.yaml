image: billing:1.0
lagwatch-sidecar:
  brokers: [kafka:9092]
  group: billing
