{{- define "platformkit.verifyContainer" -}}
name: verify
command: [platformkit, verify, --record]
{{- /* With --reuse-values, an earlier release's values lack `network`. */}}
{{- $network := ternary (list "--network") list (ne (toString .network) "false") }}
{{- if and $network .image }}{{ $network = append $network (printf "--image=%s" .image) }}{{ end }}
args: {{ concat $network .args | default list | toJson }}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
{{- end -}}

{{- with .Values.verify }}
{{- if .enabled }}
{{- $name := "platformkit-verify" }}
{{- /* It impersonates any member, and tries what only an admin may write. A narrower role would be as strong. */}}
{{ include "platformkit.account" (dict "root" $ "name" $name "role" "cluster-admin") }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- $labels := dict "platformkit.io/verify" "schedule" }}
  {{- include "platformkit.metadata" (dict "root" $ "name" "platformkit-verify-schedule" "labels" $labels) | nindent 2 }}
data:
  maxAgeSeconds: {{ int64 .maxAgeSeconds | quote }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "platformkit.metadata" (dict "root" $ "name" $name) | nindent 2 }}
spec:
  schedule: {{ quote .schedule }}
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 1
  failedJobsHistoryLimit: 3
  jobTemplate:
    spec:
      backoffLimit: 0
      activeDeadlineSeconds: {{ int64 .maxAgeSeconds }}
      template:
        {{- $container := include "platformkit.verifyContainer" . | fromYaml }}
        {{- $pod := dict "restartPolicy" "Never" "volumes" (list (dict "name" "tmp" "emptyDir" dict)) }}
        {{- include "platformkit.podTemplate" (dict "root" $ "name" $name "resources" .resources "container" $container "pod" $pod) | nindent 8 }}
{{- end }}
{{- end }}
