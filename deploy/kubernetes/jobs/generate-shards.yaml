# Makes every puzzle of one sequence, as one file for each shard.
apiVersion: batch/v1
kind: Job
metadata:
  name: generate-shards
spec:
  completionMode: Indexed
  # The number of shards.
  completions: 8
  parallelism: 4
  backoffLimitPerIndex: 3
  podFailurePolicy:
    rules:
      # Wrong flags would be wrong again.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [2]
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        # The image's group, so that it may write to the volume.
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: generate
          image: rungs
          # The flags of `rungs generate` that choose the set. Shards only share out the work: for a
          # training set add --split=10..99, and for its test set --split=0..9.
          args: [--dictionary=english:games, --word-length=4, --steps=4..6, --seed=1]
          command:
            - sh
            - -euc
            - |
              file=$(printf 'shard-%05d-of-%05d.jsonl' "$JOB_COMPLETION_INDEX" "$SHARDS")
              # A container's first process ignores SIGTERM unless it has a handler.
              trap 'exit 143' TERM
              # Two pods may run one index at once, so each writes a file of its own.
              partial=$(mktemp ".$file.XXXXXX")
              trap 'rm -f "$partial"' EXIT
              # A shell runs no handler until a foreground command ends, so this is a background one.
              rungs generate --shard "$JOB_COMPLETION_INDEX/$SHARDS" --count all \
                --format jsonl "$@" > "$partial" &
              trap 'kill "$!" || true; wait; exit 143' TERM
              wait "$!"
              trap 'exit 143' TERM
              chmod 644 "$partial"
              sync "$partial"
              mv "$partial" "$file"
              sync .
            - generate-shard
          env:
            - name: SHARDS
              value: set by kustomization.yaml
          workingDir: /puzzles
          resources:
            requests:
              cpu: "1"
              memory: 2Gi
            limits:
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: puzzles
              mountPath: /puzzles
      volumes:
        - name: puzzles
          persistentVolumeClaim:
            claimName: puzzles
