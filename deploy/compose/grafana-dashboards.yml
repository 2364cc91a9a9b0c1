apiVersion: 1
providers:
  - {name: lagwatch, options: {path: /etc/lagwatch}}
