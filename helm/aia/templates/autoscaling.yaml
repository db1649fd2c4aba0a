{{- $scaling := .Values.autoscaling }}
{{- if $scaling.enabled }}
{{- if not .Values.serviceMonitor.enabled }}
  {{- fail "autoscaling reads the backlog from Prometheus. Set serviceMonitor.enabled too." }}
{{- end }}
{{- if gt (int $scaling.maxReplicas) (int .Values.kafka.partitions) }}
  {{- fail "autoscaling.maxReplicas is above kafka.partitions, and the extra replicas would have no work." }}
{{- end }}
{{- range $name := $scaling.services }}
{{- $least := (get $.Values.services $name).replicas }}
{{- if or (lt (int $least) 1) (gt (int $least) (int $scaling.maxReplicas)) }}
  {{- fail (printf "services.%s.replicas must be from 1 to autoscaling.maxReplicas." $name) }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "aia.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "aia.name" $ }}-{{ $name }}
  minReplicaCount: {{ $least }}
  maxReplicaCount: {{ $scaling.maxReplicas }}
  triggers:
    # The backlog is in the store, so Kafka's lag does not show it. Parked items are left out, since
    # more replicas do not end an outage.
    - type: prometheus
      metadata:
        serverAddress: {{ quote $scaling.prometheusUrl }}
        query: sum(max by (state) (aia_items_waiting{job="aia", namespace="{{ $.Release.Namespace }}", state!="parked"}))
        threshold: {{ int64 $scaling.itemsPerReplica | quote }}
        ignoreNullValues: "false"
{{- end }}
{{- end }}
