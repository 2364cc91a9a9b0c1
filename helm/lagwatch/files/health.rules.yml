# What lagwatch cannot push by itself. Load these whether or not it pushes its other alerts.
#
# The selector on `job` appears in every query: replace it if your job has another name. With
# shards, every process counts: write `min by (job) (up` in LagwatchDown.
groups:
  - name: lagwatch.health
    rules:
      - alert: LagwatchDown
        expr: max by (job) (up{job=~".*lagwatch.*"}) == 0 or absent(up{job=~".*lagwatch.*"})
        for: 5m
        labels: {severity: critical, scope: monitor}
        annotations:
          summary: lagwatch is not running, or cannot be scraped.
          description: Nobody is watching its consumer groups. Check its log and its restarts.
          runbook_url: >-
            {{ with printf "last_over_time(lagwatch_runbook_info{job=%q}[1d])" $labels.job | query }}
            {{- first . | label "url" }}LagwatchDown{{ end }}

      - alert: LagwatchStale
        expr: |
          min by (job) (
            time() - lagwatch_last_poll_timestamp_seconds{job=~".*lagwatch.*"}
              - 6 * lagwatch_poll_interval_seconds{job=~".*lagwatch.*"}
          ) > 120
        for: 5m
        labels: {severity: critical, scope: monitor}
        annotations:
          summary: lagwatch has stopped polling.
          description: It answers scrapes with old figures. Restart it.
          runbook_url: >-
            {{ with printf "last_over_time(lagwatch_runbook_info{job=%q}[1d])" $labels.job | query }}
            {{- first . | label "url" }}LagwatchStale{{ end }}

      - alert: LagwatchConfigBad
        expr: min by (job) (lagwatch_config_last_reload_successful{job=~".*lagwatch.*"}) == 0
        for: 10m
        labels: {severity: warning, scope: monitor}
        annotations:
          summary: lagwatch has refused its config.
          description: Its log names the file, line and key. A sidecar that never had a good one watches nothing.
          runbook_url: >-
            {{ with printf "last_over_time(lagwatch_runbook_info{job=%q}[1d])" $labels.job | query }}
            {{- first . | label "url" }}LagwatchConfigBad{{ end }}

      - alert: LagwatchCannotPush
        expr: max by (job) (lagwatch_alertmanager_up{job=~".*lagwatch.*"}) == 0
        for: 10m
        labels: {severity: critical, scope: monitor}
        annotations:
          summary: No Alertmanager takes lagwatch's alerts.
          description: Its log has each Alertmanager's answer. Until then, its status page shows what is firing.
          runbook_url: >-
            {{ with printf "last_over_time(lagwatch_runbook_info{job=%q}[1d])" $labels.job | query }}
            {{- first . | label "url" }}LagwatchCannotPush{{ end }}
