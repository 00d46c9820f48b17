# Written by `python -m charts.generate`. Do not edit.
apiVersion: v2
name: platformkit
description: Turn one Kubernetes cluster into a safe self-service platform.
version: '0.4.0'
appVersion: '0.4.0'
kubeVersion: '>=1.30.0-0'
