# test_deploy.py adds `rule_files`, and a case for each alert that the rules pass on.
evaluation_interval: 1m
tests:
  - name: each alert about lagwatch itself
    interval: 1m
    input_series:
      - {series: 'up{job="a-lagwatch", instance="1"}', values: "0x30"}
      - {series: 'up{job="b-lagwatch", instance="1"}', values: "0x30"}
      - {series: 'up{job="b-lagwatch", instance="2"}', values: 1x30}
      - {series: 'lagwatch_last_poll_timestamp_seconds{job="b-lagwatch"}', values: "0x30"}
      - {series: 'lagwatch_poll_interval_seconds{job="b-lagwatch"}', values: 10x30}
      - {series: 'lagwatch_last_poll_timestamp_seconds{job="c-lagwatch"}', values: 0+60x30}
      - {series: 'lagwatch_poll_interval_seconds{job="c-lagwatch"}', values: 10x30}
      - {series: 'lagwatch_config_last_reload_successful{job="c-lagwatch"}', values: "0x30"}
      - {series: 'lagwatch_alertmanager_up{job="b-lagwatch", address="1"}', values: "0x30"}
      - {series: 'lagwatch_alertmanager_up{job="c-lagwatch", address="1"}', values: "0x30"}
      - {series: 'lagwatch_alertmanager_up{job="c-lagwatch", address="2"}', values: 1x30}
      - {series: 'lagwatch_runbook_info{job="a-lagwatch", url="http://wiki/"}', values: 1 stale}
    alert_rule_test:
      - eval_time: 20m
        alertname: LagwatchDown
        exp_alerts:
          - exp_labels: {job: a-lagwatch, severity: critical, scope: monitor}
            exp_annotations:
              summary: lagwatch is not running, or cannot be scraped.
              description: Nobody is watching its consumer groups. Check its log and its restarts.
              runbook_url: http://wiki/LagwatchDown
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m, exp_samples: []}
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="LagwatchDown", job="a-lagwatch"}', value: 1}
          - {labels: '{alertname="LagwatchStale", job="b-lagwatch"}', value: 1}
          - {labels: '{alertname="LagwatchConfigBad", job="c-lagwatch"}', value: 1}
          - {labels: '{alertname="LagwatchCannotPush", job="b-lagwatch"}', value: 1}

  - name: an alert outlives two pods that cannot judge its group, and ends with the all-clear
    interval: 1m
    input_series:
      - {series: 'lagwatch_alert{job="lagwatch", instance="old", alert="KafkaGroupStopped", consumergroup="g"}', values: 1x9 stale}
      - {series: 'lagwatch_window_seconds{job="lagwatch", instance="old"}', values: 300x9 stale}
      - {series: 'lagwatch_group_all_clear{job="lagwatch", instance="new", consumergroup="g"}', values: _x15 0x59 stale}
      - {series: 'lagwatch_group_all_clear{job="lagwatch", instance="newer", consumergroup="g"}', values: _x90 0x29 1x80}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="KafkaGroupStopped"}[5h])
        eval_time: 200m
        exp_samples: [{labels: '{alertname="KafkaGroupStopped", alertstate="firing", consumergroup="g"}', value: 120}]

  - name: it ends when a copy has seen it end, though the group is not yet well
    interval: 1m
    input_series:
      - {series: 'lagwatch_alert{job="lagwatch", instance="old", alert="KafkaGroupStopped", consumergroup="g"}', values: 1x9 stale}
      - {series: 'lagwatch_window_seconds{job="lagwatch", instance="old"}', values: 300x9 stale}
      - {series: 'lagwatch_group_all_clear{job="lagwatch", instance="old", consumergroup="g"}', values: 0x200}
      - {series: 'lagwatch_alert_resolved{job="lagwatch", instance="old", alert="KafkaGroupStopped", consumergroup="g"}', values: _x10 1x4 stale}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="KafkaGroupStopped"}[5h])
        eval_time: 200m
        exp_samples: [{labels: '{alertname="KafkaGroupStopped", alertstate="firing", consumergroup="g"}', value: 10}]

  - name: it lasts four windows if nobody watches its group, whatever another cluster's does
    interval: 1m
    input_series:
      - {series: 'lagwatch_alert{job="lagwatch", instance="old", alert="KafkaGroupStopped", consumergroup="g"}', values: 1x9 stale}
      - {series: 'lagwatch_window_seconds{job="lagwatch", instance="old"}', values: 300x9 stale}
      - {series: 'lagwatch_group_all_clear{job="lagwatch", instance="other", consumergroup="g", kafka_cluster="other"}', values: 1x200}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="KafkaGroupStopped"}[5h])
        eval_time: 200m
        exp_samples: [{labels: '{alertname="KafkaGroupStopped", alertstate="firing", consumergroup="g"}', value: 29}]
