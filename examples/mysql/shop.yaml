apiVersion: mysql.example.com/v1alpha1
kind: MySQLCluster
metadata:
  name: shop
spec:
  size: 1
  disk: 5Gi
