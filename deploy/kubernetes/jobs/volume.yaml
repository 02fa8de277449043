apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: puzzles
spec:
  # Pods on several nodes write to it at once.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 10Gi
