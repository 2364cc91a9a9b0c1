{{- define "lagwatch.fullname" -}}
{{- $name := .Values.nameOverride | default .Chart.Name -}}
{{- $usual := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) -}}
{{- .Values.fullnameOverride | default $usual | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "lagwatch.selector" -}}
app.kubernetes.io/name: {{ .Values.nameOverride | default .Chart.Name | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* Takes the root context, and labels to add. */}}
{{- define "lagwatch.metadata" -}}
{{- $root := index . 0 -}}
name: {{ include "lagwatch.fullname" $root }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "lagwatch.selector" $root | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
  {{- with merge dict (index . 1) $root.Values.commonLabels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}

{{/* Prometheus's `job`. The rules select by it, so that two releases never share an alert. */}}
{{- define "lagwatch.job" -}}
{{- printf "%s/%s/lagwatch" .Release.Namespace (include "lagwatch.fullname" .) -}}
{{- end -}}

{{/* `tls` and `sasl`, with Strimzi's conventions applied. */}}
{{- define "lagwatch.security" -}}
{{- $tls := deepCopy .Values.tls -}}
{{- $sasl := deepCopy .Values.sasl -}}
{{- with .Values.strimzi -}}
{{- if .cluster -}}
{{- /* The ca.crt in a user's Secret is the clients' authority, which does not vouch for brokers. */ -}}
{{- $_ := mergeOverwrite $tls (dict "enabled" true "caSecret" (printf "%s-cluster-ca-cert" .cluster)) -}}
{{- end -}}
{{- if and .user (eq .authentication "tls") -}}
{{- $_ := mergeOverwrite $tls (dict "enabled" true "clientSecret" .user "certKey" "user.crt" "keyKey" "user.key") -}}
{{- else if .user -}}
{{- $_ := mergeOverwrite $sasl (dict "mechanism" "SCRAM-SHA-512" "username" .user "passwordSecret" .user) -}}
{{- end -}}
{{- end -}}
{{- $secrets := dict -}}
{{- if $tls.caSecret }}{{ $_ := set $secrets "ca" $tls.caSecret }}{{ end -}}
{{- if $tls.clientSecret }}{{ $_ := set $secrets "client" $tls.clientSecret }}{{ end -}}
{{- if $sasl.passwordSecret }}{{ $_ := set $secrets "sasl" $sasl.passwordSecret }}{{ end -}}
{{- dict "tls" $tls "sasl" $sasl "secrets" $secrets | toYaml -}}
{{- end -}}
