{{ include "lagwatch-sidecar.resources" . }}
