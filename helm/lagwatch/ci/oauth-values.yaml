brokers: [kafka:9093]
tls: {enabled: true}
sasl:
  mechanism: OAUTHBEARER
  username: lagwatch
  passwordSecret: client
  oauth: {tokenUrl: "https://login.example.com/token", caSecret: login-ca, extensions: {pool: a}}
