{{- define "shop.pod" -}}
serviceAccountName: shop
securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
containers:
  - name: main
    image: {{ .Values.image }}
    envFrom: [{configMapRef: {name: shop}}, {secretRef: {name: shop}}]
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
{{- end }}
