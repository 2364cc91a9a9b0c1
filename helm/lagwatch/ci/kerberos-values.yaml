brokers: [kafka:9093]
tls: {caSecret: kafka-ca}
sasl:
  mechanism: GSSAPI
  kerberos: {keytabSecret: keytab, configMap: krb5}
