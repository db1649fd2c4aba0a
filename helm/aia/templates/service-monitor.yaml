{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "aia.metadata" (list $ "metrics") | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels: {{- include "aia.selector" . | nindent 6 }}
  endpoints:
    - port: http
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      relabelings:
        # The labels that the alerts and dashboards go by.
        - {action: replace, targetLabel: job, replacement: aia}
        - action: replace
          targetLabel: service
          sourceLabels: [__meta_kubernetes_service_label_app_kubernetes_io_component]
        # The operator adds this one, which would push aside the metrics' own `endpoint`.
        - {action: labeldrop, regex: endpoint}
{{- end }}
