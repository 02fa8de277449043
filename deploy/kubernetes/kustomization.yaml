apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rungs
labels:
  - pairs:
      app.kubernetes.io/name: rungs
    includeSelectors: true
resources:
  - namespace.yaml
  - deployment.yaml
  - services.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  # Add newName to say where you pushed the image.
  - name: rungs
    newTag: 0.1.0
configMapGenerator:
  - name: rungs
    literals:
      - RUNGS_STORE=s3://rungs/dictionaries
      - AWS_REGION=us-east-1
      - RUNGS_LOG_FORMAT=json
      # Keep these in step with the resources in deployment.yaml.
      - RUNGS_WORKERS=2
      - RUNGS_INDEX_MEMORY=1GiB
      - RUNGS_DICTIONARY_MEMORY=1GiB
