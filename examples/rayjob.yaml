# One levelmill run on Kubernetes with KubeRay 1.5.1 or later: kubectl apply -f examples/rayjob.yaml
# It has never been run on a real cluster. Replace what holds YOUR. The image needs `pip install ".[gpu]"`,
# wget for KubeRay's probes and a C compiler for vLLM's kernels. The service account needs the bucket.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: levelmill
spec:
  entrypoint: >-
    levelmill simplify s3://YOUR-BUCKET/corpus/ -o s3://YOUR-BUCKET/run --target B1
    --ray auto --preset gpu --max-gpus 16 --max-hours 10
  shutdownAfterJobFinishes: true
  # Each try resumes. Those with one LEVELMILL_SUBMISSION share --max-hours and --max-tokens.
  backoffLimit: 5
  runtimeEnvYAML: |
    env_vars: {LEVELMILL_SUBMISSION: night-1}
  rayClusterSpec:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    autoscalerOptions: {version: v2, idleTimeoutSeconds: 180}
    authOptions: {mode: token}
    headGroupSpec:
      labels: {levelmill/node: head}
      rayStartParams: {num-cpus: "0", disable-usage-stats: "true"}
      template:
        spec:
          serviceAccountName: YOUR-ACCOUNT  # the head's must also have the autoscaler's role
          containers:
            - name: ray
              image: &image YOUR-REGISTRY/levelmill:0.1.0
              resources:
                limits: {cpu: 4, memory: 16Gi, ephemeral-storage: 20Gi}
    workerGroupSpecs:
      - groupName: engine
        labels: {levelmill/node: engine}
        minReplicas: 0
        maxReplicas: 64
        template:
          spec:
            serviceAccountName: YOUR-ACCOUNT
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:
                        - {key: node.kubernetes.io/instance-type, operator: In, values: [g6e.xlarge, g6e.2xlarge]}
            tolerations: &gpu
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: ray
                image: *image
                resources:
                  limits: {cpu: 3, memory: 26Gi, ephemeral-storage: 60Gi, nvidia.com/gpu: 1}
      - groupName: scorers
        labels: {levelmill/node: scorers}
        minReplicas: 0
        maxReplicas: 12
        template:
          spec:
            serviceAccountName: YOUR-ACCOUNT
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:
                        - {key: node.kubernetes.io/instance-type, operator: In, values: [g6.xlarge, g5.xlarge]}
            tolerations: *gpu
            containers:
              - name: ray
                image: *image
                resources:
                  limits: {cpu: 3, memory: 12Gi, ephemeral-storage: 30Gi, nvidia.com/gpu: 1}
      - groupName: cpu
        labels: {levelmill/node: cpu}
        minReplicas: 0
        maxReplicas: 32
        template:
          spec:
            serviceAccountName: YOUR-ACCOUNT
            containers:
              - name: ray
                image: *image
                resources:
                  limits: {cpu: 8, memory: 28Gi, ephemeral-storage: 10Gi}
