global: {scrape_interval: 15s, evaluation_interval: 15s}
rule_files: [health.rules.yml]
alerting:
  alertmanagers:
    - static_configs: [{targets: ["alertmanager:9093"]}]
scrape_configs:
  - job_name: lagwatch
    static_configs: [{targets: ["lagwatch:9308"]}]
