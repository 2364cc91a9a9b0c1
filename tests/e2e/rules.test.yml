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
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m, exp_samples: []}
      - expr: count by (alertname, job) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="LagwatchDown", job="a-lagwatch"}', value: 1}
          - {labels: '{alertname="LagwatchStale", job="b-lagwatch"}', value: 1}
          - {labels: '{alertname="LagwatchConfigBad", job="c-lagwatch"}', value: 1}
          - {labels: '{alertname="LagwatchCannotPush", job="b-lagwatch"}', value: 1}

  - name: an alert outlives its pod until a new one has seen it, and ends when that withdraws it
    interval: 1m
    input_series:
      - {series: 'lagwatch_alert{job="lagwatch", instance="old", alert="KafkaLagGrowing"}', values: 1x9 stale}
      - {series: 'lagwatch_window_seconds{job="lagwatch", instance="old"}', values: 300x9 stale}
      - {series: 'lagwatch_alert{job="lagwatch", instance="new", alert="KafkaLagGrowing"}', values: _x25 1x14 stale}
      - {series: 'lagwatch_window_seconds{job="lagwatch", instance="new"}', values: _x11 300x50}
      - {series: 'process_start_time_seconds{job="lagwatch", instance="new"}', values: _x11 660x50}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="KafkaLagGrowing"}[2h])
        eval_time: 60m
        exp_samples: [{labels: '{alertname="KafkaLagGrowing", alertstate="firing"}', value: 40}]
