clientProperties: {secret: kafka-client}
