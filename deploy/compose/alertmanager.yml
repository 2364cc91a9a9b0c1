# It shows the alerts, and notifies nobody. ../alertmanager/ has routes, receivers and templates.
route:
  receiver: nobody
  group_by: [alertname, kafka_cluster, consumergroup]
receivers:
  - name: nobody
