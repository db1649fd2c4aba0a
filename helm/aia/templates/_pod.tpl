{{/* The pod template of a service or of the setup job. Takes (list $ COMPONENT). */}}
{{- define "aia.pod" -}}
{{- $root := first . }}
{{- $name := last . }}
{{- $values := $root.Values }}
{{- $own := get $values.services $name | default $values.setup }}
{{- $isGateway := eq $name "gateway" }}
{{- $certificates := dict }}
{{- if not $isGateway }}
  {{- $certificates = dict "kafka-ca" $values.kafka.tls.caSecret "kafka-client" $values.kafka.tls.clientSecret }}
{{- end }}
{{- $annotations := deepCopy $values.pods.annotations }}
{{- if $isGateway }}
  {{- $_ := set $annotations "checksum/config" (toYaml $values.config | sha256sum) }}
{{- end -}}
metadata:
  labels:
    {{- include "aia.labels" $root | nindent 4 }}
    app.kubernetes.io/component: {{ $name }}
    {{- with $values.pods.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with $annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  automountServiceAccountToken: false
  # A Service named aia would otherwise set AIA_PORT.
  enableServiceLinks: false
  {{- if eq $name "setup" }}
  restartPolicy: Never
  {{- else }}
  terminationGracePeriodSeconds: {{ add $values.drainSeconds 20 }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "aia.componentSelector" . | nindent 10 }}
  {{- end }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- with $own.nodeSelector | default $values.pods.nodeSelector }}
  nodeSelector: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with $own.tolerations | default $values.pods.tolerations }}
  tolerations: {{- toYaml . | nindent 4 }}
  {{- end }}
  securityContext:
    runAsNonRoot: true
    {{- with $values.pods.runAs }}
    runAsUser: {{ int64 . }}
    runAsGroup: {{ int64 . }}
    fsGroup: {{ int64 . }}
    {{- end }}
    seccompProfile: {type: RuntimeDefault}
  containers:
    - name: {{ $name }}
      {{- with $values.image }}
      {{- if .digest }}
      image: "{{ .repository }}@{{ .digest }}"
      {{- else }}
      image: "{{ .repository }}:{{ .tag | default $root.Chart.AppVersion }}"
      {{- end }}
      imagePullPolicy: {{ .pullPolicy }}
      {{- end }}
      args: [serve, {{ $name }}]
      env: {{- include "aia.environment" . | nindent 8 }}
      {{- with $own.keySecrets }}
      envFrom:
        {{- range . }}
        - secretRef: {name: {{ quote . }}}
        {{- end }}
      {{- end }}
      {{- if ne $name "setup" }}
      ports:
        - {name: http, containerPort: {{ include "aia.port" $name }}}
      startupProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 2
        timeoutSeconds: 2
        failureThreshold: 150
      livenessProbe:
        httpGet: {path: /healthz, port: http}
        periodSeconds: 20
        timeoutSeconds: 10
        failureThreshold: 6
      readinessProbe:
        httpGet: {path: /readyz, port: http}
        periodSeconds: 5
        timeoutSeconds: 5
      {{- end }}
      {{- if $isGateway }}
      lifecycle:
        # Requests keep coming until every node has heard that the pod is going.
        preStop:
          sleep: {seconds: 5}
      {{- end }}
      resources: {{- toYaml $own.resources | nindent 8 }}
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: {drop: [ALL]}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- if $isGateway }}
        - {name: config, mountPath: /etc/aia/config, readOnly: true}
        {{- end }}
        {{- range $volume, $secret := $certificates }}
        {{- if $secret }}
        - {name: {{ $volume }}, mountPath: /etc/aia/{{ $volume }}, readOnly: true}
        {{- end }}
        {{- end }}
        {{- with $values.pods.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumes:
    - name: tmp
      emptyDir: {}
    {{- if $isGateway }}
    - name: config
      configMap: {name: {{ include "aia.name" $root }}-gateway}
    {{- end }}
    {{- range $volume, $secret := $certificates }}
    {{- if $secret }}
    - name: {{ $volume }}
      secret:
        secretName: {{ quote $secret }}
        {{- if eq $volume "kafka-ca" }}
        # Such a Secret may also hold the authority's key.
        items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
    {{- end }}
    {{- end }}
    {{- with $values.pods.volumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
