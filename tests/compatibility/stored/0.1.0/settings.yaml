apiVersion: platformkit.io/v1alpha1
kind: Platform
metadata: {name: default}
spec:
  profiles:
    research: {cpu: "32", memory: 256Gi, gpus: {training: 4}}
  gpu:
    prefix: gpu.homelab
    taint: true
    tiers:
      - {name: training, minGib: 32, resource: nvidia.com/gpu}
  nodeLabels:
    - label: disk.homelab/tier
      values:
        - {value: fast, match: {disk.homelab/kind: nvme}, atLeast: {disk.homelab/size: 1Ti}}
  baseDomain: apps.example.com
  trustedNamespaces: [ingress-nginx]
  kinds:
    - {group: cert-manager.io, resource: certificates, count: 20}
  acceptedGrants: [ClusterRoleBinding/sre-*]
  allow: {storageClasses: [standard]}
---
apiVersion: platform.labhub.io/v1alpha1
kind: WebService
metadata: {name: shop, namespace: default}
spec:
  image: images.example.com/heirloom/shop:1
  replicas: 3
  public: true
  port: 8000
  env: {MODE: live}
  resources: {cpu: 250m, memory: 1Gi}
  healthPath: /healthz
  autoscaling: {maxReplicas: 6, cpuPercent: 70}
  gpu: {minVram: 24Gi, count: 1}
  extraEnv:
    - {name: KEY, valueFrom: {secretKeyRef: {name: shop, key: key}}}
  extraVolumes:
    - {name: cache, mountPath: /cache, emptyDir: {}}
  nodeSelector: {zone: a}
  podOverrides:
    metadata: {annotations: {example.com/scrape: "true"}}
    spec: {terminationGracePeriodSeconds: 60}
