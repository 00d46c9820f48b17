{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
{{- $reader := "platformkit-metrics-reader" }}
{{- /* A token of its own, so that the scrape needs none of Prometheus's rights, and gives none away. */}}
{{ include "platformkit.account" (dict "root" $ "name" $reader "role" $reader) }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  {{- $account := dict "kubernetes.io/service-account.name" $reader }}
  {{- include "platformkit.metadata" (dict "root" $ "name" $reader "annotations" $account) | nindent 2 }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "platformkit.metadata" (dict "root" $ "name" "platformkit" "labels" .labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: platformkit}
  endpoints:
    - port: metrics
      interval: {{ quote .interval }}
      scheme: https
      tlsConfig: {insecureSkipVerify: true}  # each replica makes its own certificate
      authorization:
        credentials: {name: {{ $reader }}, key: token}
{{- end }}
{{- end }}
{{- with .Values.metrics.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "platformkit.metadata" (dict "root" $ "name" "platformkit" "labels" .labels) | nindent 2 }}
spec: {{- $.Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- end }}
