{{- $job := include "lagwatch.job" . }}
{{- if .Values.serviceMonitor.enabled }}
{{- $monitor := .Values.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "lagwatch.metadata" (list . $monitor.additionalLabels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "lagwatch.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ $monitor.interval }}
      scrapeTimeout: {{ $monitor.scrapeTimeout }}
      # An alert's own labels, `namespace` among them, beat the target's.
      honorLabels: true
      relabelings: {{- prepend $monitor.relabelings (dict "targetLabel" "job" "replacement" $job) | toYaml | nindent 8 }}
      metricRelabelings: {{- toYaml $monitor.metricRelabelings | nindent 8 }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
{{- $pushes := or .Values.alertmanager .Values.config.alertmanager }}
{{- $groups := list }}
{{- $files := empty $pushes | ternary (list "health" "alerts") (list "health") }}
{{- if .Values.prometheusRule.objective }}{{ $files = append $files "objective" }}{{ end }}
{{- range $file := $files }}
{{- $text := $.Files.Get (printf "files/%s.rules.yml" $file) }}
{{- if $.Values.serviceMonitor.enabled }}{{ $text = replace "job=~\".*lagwatch.*\"" (printf "job=%q" $job) $text }}{{ end }}
{{- if gt (int $.Values.shards) 1 }}{{ $text = replace "max by (job) (up" "min by (job) (up" $text }}{{ end }}
{{- $groups = concat $groups (fromYaml $text).groups }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "lagwatch.metadata" (list . .Values.prometheusRule.additionalLabels) | nindent 2 }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
{{- $metadata := include "lagwatch.metadata" (list . .Values.dashboard.labels) | fromYaml }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- set $metadata "name" (print $metadata.name "-dashboard") | toYaml | nindent 2 }}
data:
  lagwatch.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
