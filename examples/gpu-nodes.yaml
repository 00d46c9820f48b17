# Made-up nodes, labelled as NVIDIA's GPU feature discovery would. For the sandbox, or `platformkit nodes list -f`.
apiVersion: v1
kind: Node
metadata:
  name: cpu-1
status:
  capacity: {cpu: "16", memory: 64Gi, ephemeral-storage: 500Gi, pods: "110"}
---
apiVersion: v1
kind: Node
metadata:
  name: laptop
  labels:
    nvidia.com/gpu.product: NVIDIA-GeForce-RTX-4070-Laptop-GPU
    nvidia.com/gpu.memory: "8188"
status:
  capacity: {cpu: "16", memory: 64Gi, ephemeral-storage: 500Gi, pods: "110", nvidia.com/gpu: "2"}
---
apiVersion: v1
kind: Node
metadata:
  name: inference-1
  labels:
    nvidia.com/gpu.product: NVIDIA-L4
    nvidia.com/gpu.memory: "23034"
status:
  capacity: {cpu: "16", memory: 64Gi, ephemeral-storage: 500Gi, pods: "110", nvidia.com/gpu: "2"}
---
apiVersion: v1
kind: Node
metadata:
  name: workstation
  labels:
    nvidia.com/gpu.product: NVIDIA-GeForce-RTX-5090
    nvidia.com/gpu.memory: "32607"
status:
  capacity: {cpu: "16", memory: 64Gi, ephemeral-storage: 500Gi, pods: "110", nvidia.com/gpu: "2"}
---
apiVersion: v1
kind: Node
metadata:
  name: shared-1
  labels:
    nvidia.com/gpu.product: NVIDIA-A40-SHARED
    nvidia.com/gpu.memory: "46068"
    nvidia.com/gpu.sharing-strategy: mps
status:
  capacity: {cpu: "16", memory: 64Gi, ephemeral-storage: 500Gi, pods: "110", nvidia.com/gpu: "2"}
