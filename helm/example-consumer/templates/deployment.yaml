apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: 3
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
        {{- include "lagwatch-sidecar.labels" . | nindent 8 }}
    spec:
      initContainers: {{- include "lagwatch-sidecar.container" . | nindent 8 }}
      volumes: {{- include "lagwatch-sidecar.volumes" . | nindent 8 }}
      containers:
        - name: consumer
          image: {{ .Values.image }}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
