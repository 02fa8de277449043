apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rungs
resources:
  - volume.yaml
  - generate-shards.yaml
images:
  # Add newName to say where you pushed the image.
  - name: rungs
    newTag: 0.3.0
# Each pod must know how many shards there are.
replacements:
  - source:
      kind: Job
      fieldPath: spec.completions
    targets:
      - select:
          kind: Job
        fieldPaths:
          - spec.template.spec.containers.0.env.[name=SHARDS].value
