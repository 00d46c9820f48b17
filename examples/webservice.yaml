apiVersion: platform.labhub.io/v1alpha1
kind: WebService
metadata:
  name: shop
spec:
  image: nginxinc/nginx-unprivileged:1.27
