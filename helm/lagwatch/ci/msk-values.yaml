brokers: [b-1.shop.abc123.c2.kafka.eu-west-1.amazonaws.com:9098]
sasl:
  mechanism: AWS_MSK_IAM
  aws: {irsaRoleArn: "arn:aws:iam::123456789012:role/lagwatch"}
