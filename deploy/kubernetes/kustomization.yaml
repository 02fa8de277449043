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
    newTag: 0.3.0
configMapGenerator:
  - name: rungs
    literals:
      - RUNGS_STORE=s3://rungs/dictionaries
      - AWS_REGION=us-east-1
      - RUNGS_LOG_FORMAT=json
      - RUNGS_HTTP_LISTEN=0.0.0.0:8080
      # Add the origins of the pages that may call it, such as https://example.com.
      - RUNGS_CORS_ORIGIN=
      # A new pod gets no calls until these are indexed. Add the names of your own.
      - RUNGS_WARM=english,english:games
      # A connection stays on its replica, so new replicas get load only as callers reconnect.
      - RUNGS_MAX_CONNECTION_AGE=2m
      # Keep these in step with the grace period and the resources in deployment.yaml.
      - RUNGS_SHUTDOWN_TIMEOUT=25s
      - RUNGS_WORKERS=2
      - RUNGS_INDEX_MEMORY=1GiB
      - RUNGS_DICTIONARY_MEMORY=1GiB
      - RUNGS_MAX_BYTES_IN_FLIGHT=256MiB
