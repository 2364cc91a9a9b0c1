{{- if .Values.serviceAccount.create }}
{{- $metadata := include "lagwatch.metadata" (list . dict) | fromYaml }}
{{- $annotations := .Values.serviceAccount.annotations | default dict | deepCopy }}
{{- with (.Values.sasl.aws).irsaRoleArn }}{{ $_ := set $annotations "eks.amazonaws.com/role-arn" . }}{{ end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- mergeOverwrite $metadata (dict "name" (.Values.serviceAccount.name | default $metadata.name) "annotations" $annotations) | toYaml | nindent 2 }}
automountServiceAccountToken: false
{{- else if (.Values.sasl.aws).irsaRoleArn }}
{{- fail "sasl.aws.irsaRoleArn needs serviceAccount.create. Or annotate your own ServiceAccount." }}
{{- end }}
