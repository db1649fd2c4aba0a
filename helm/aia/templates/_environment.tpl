{{/* Takes (list VARIABLE SECRET KEY OPTIONAL). */}}
{{- define "aia.fromSecret" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: {name: {{ index . 1 | quote }}, key: {{ index . 2 }}, optional: {{ index . 3 }}}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "aia.environment" -}}
{{- $values := (first .).Values }}
{{- $name := last . }}
{{- $kafka := $values.kafka }}
{{- $plain := dict "AIA_LOG_LEVEL" $values.logLevel "AIA_MONGO_DATABASE" $values.mongo.database }}
{{- include "aia.fromSecret" (list "AIA_MONGO_URL" $values.existingSecret "mongo-url" false) }}
{{- if has $name (list "gateway" "collector") }}
{{ include "aia.fromSecret" (list "AIA_MONITOR_KEY" $values.existingSecret "monitor-key" (empty $values.config.monitors)) }}
{{- end }}

{{- if eq $name "gateway" }}
{{ include "aia.fromSecret" (list "AIA_WRITE_TOKENS" $values.existingSecret "write-tokens" false) }}
{{ include "aia.fromSecret" (list "AIA_READ_TOKENS" $values.existingSecret "read-tokens" true) }}
  {{- $_ := set $plain "AIA_CONFIG" "/etc/aia/config/gateway.yaml" }}
{{- else }}
  {{- $_ := set $plain "AIA_KAFKA_BOOTSTRAP_SERVERS" $kafka.bootstrapServers }}
  {{- $_ := set $plain "AIA_TOPIC_PREFIX" $kafka.topicPrefix }}
  {{- $_ := set $plain "AIA_KAFKA_TLS" $kafka.tls.enabled }}
  {{- if $kafka.tls.caSecret }}
    {{- $_ := set $plain "AIA_KAFKA_CA_FILE" "/etc/aia/kafka-ca/ca.crt" }}
  {{- end }}
  {{- if $kafka.tls.clientSecret }}
    {{- $_ := set $plain "AIA_KAFKA_CERT_FILE" "/etc/aia/kafka-client/tls.crt" }}
    {{- $_ := set $plain "AIA_KAFKA_KEY_FILE" "/etc/aia/kafka-client/tls.key" }}
  {{- end }}
  {{- if $kafka.sasl.mechanism }}
    {{- $_ := set $plain "AIA_KAFKA_SASL_MECHANISM" $kafka.sasl.mechanism }}
{{ include "aia.fromSecret" (list "AIA_KAFKA_USERNAME" $kafka.sasl.existingSecret "username" false) }}
{{ include "aia.fromSecret" (list "AIA_KAFKA_PASSWORD" $kafka.sasl.existingSecret "password" false) }}
  {{- end }}
{{- end }}

{{- if eq $name "setup" }}
  {{- $_ := set $plain "AIA_KAFKA_PARTITIONS" $kafka.partitions }}
  {{- $_ := set $plain "AIA_KAFKA_RETENTION_HOURS" $kafka.retentionHours }}
  {{- $_ := set $plain "AIA_KAFKA_TRAFFIC_RETENTION_HOURS" $kafka.trafficRetentionHours }}
  {{- if $kafka.replicationFactor }}
    {{- $_ := set $plain "AIA_KAFKA_REPLICATION_FACTOR" $kafka.replicationFactor }}
  {{- end }}
{{- else }}
  {{- $_ := set $plain "AIA_PORT" (include "aia.port" $name) }}
  {{- if ne $name "gateway" }}
    {{- $_ := set $plain "AIA_DRAIN_SECONDS" $values.drainSeconds }}
  {{- end }}
  {{- range $variable, $value := (get $values.services $name).env }}
    {{- if hasKey $plain $variable }}
      {{- fail (printf "services.%s.env: the chart sets %s. Use its own value in values.yaml." $name $variable) }}
    {{- end }}
    {{- $_ := set $plain $variable $value }}
  {{- end }}
{{- end }}

{{- range $variable, $value := $plain }}
- name: {{ $variable }}
  {{- /* As JSON, a million is not written 1e+06. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}
