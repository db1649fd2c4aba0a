{{- /*
Not a hook: before an install no network policy would let it out, and after one `--wait` would wait
for services that wait for it. A Job cannot be changed, so each revision has a new name.
*/}}
{{- $pod := include "aia.pod" (list $ "setup") }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "aia.name" . }}-setup-{{ print .Release.Revision $pod | sha256sum | trunc 8 }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "aia.labels" . | nindent 4 }}
    app.kubernetes.io/component: setup
spec:
  backoffLimit: 3
  template: {{- $pod | nindent 4 }}
