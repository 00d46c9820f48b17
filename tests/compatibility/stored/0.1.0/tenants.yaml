apiVersion: platformkit.io/v1alpha1
kind: Tenant
metadata: {name: heirloom, labels: {cost-centre: "42"}}
spec:
  profile: medium
  budget: {cpu: 7.5, memory: 16Gi, ephemeralStorage: 30Gi, storage: 100G, namespaces: 4, nodePorts: 2, loadBalancers: 1, gpus: {large: 2}}
  owners: [alice@example.com]
  developers: ["group:heirloom-devs", "serviceaccount:heirloom/deployer"]
  viewers: ["CN=Bob, OU=Audit"]
  allow:
    domains: [heirloom.example.org]
    storageClasses: [fast]
    priorityClasses: [batch]
    resources: [example.com/fpga]
    registries: [images.example.com/heirloom]
    alwaysPull: true
    podSecurity: baseline
    tokenHours: 12
    counts: {pods: 300}
    lift: [placement]
---
apiVersion: platformkit.io/v1alpha1
kind: Subnamespace
metadata: {name: dev, namespace: heirloom}
spec:
  budget: {cpu: 2, memory: 4Gi, gpus: {large: 1}}
