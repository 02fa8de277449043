apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: rungs
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: rungs
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 70
  behavior:
    # A replica that stops takes its indexes with it, so outlast the gaps between batches.
    scaleDown:
      stabilizationWindowSeconds: 600
