{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "aia.metadata" (list $ "gateway") | nindent 2 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
    - hosts: [{{ quote .host }}]
      secretName: {{ quote .tlsSecret }}
  {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- /* Not /metrics, which needs no token. */}}
          {{- range list "/v1" "/docs" "/openapi.json" }}
          - path: {{ . }}
            {{- /* Some controllers refuse a dot in a path of another type. */}}
            pathType: {{ contains "." . | ternary "ImplementationSpecific" "Prefix" }}
            backend:
              service:
                name: {{ include "aia.name" $ }}-gateway
                port: {name: http}
          {{- end }}
{{- end }}
{{- end }}
