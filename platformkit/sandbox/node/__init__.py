"""The sandbox's optional node: kubelet, containerd, pod network, Services and DNS, in namespaces of their own."""
