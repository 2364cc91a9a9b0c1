{{- if .Values.serviceAccount.create }}
{{- $metadata := include "lagwatch.metadata" (list . dict) | fromYaml }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- mergeOverwrite $metadata (dict "name" (.Values.serviceAccount.name | default $metadata.name) "annotations" .Values.serviceAccount.annotations) | toYaml | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
