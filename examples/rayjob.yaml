# One levelmill run on Kubernetes with KubeRay 1.5 or later: kubectl apply -f examples/rayjob.yaml
# It has never been run on a real cluster. Replace what holds YOUR. The image needs `pip install ".[gpu]"`,
# and the service account needs the bucket.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: levelmill
spec:
  entrypoint: >-
    levelmill simplify s3://YOUR-BUCKET/corpus/ -o s3://YOUR-BUCKET/run --target B1
    --ray auto --preset gpu --max-gpus 16
  shutdownAfterJobFinishes: true
  # The same command resumes. With --max-hours or --max-tokens set this to 0, or each try spends them again.
  backoffLimit: 2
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
                limits: {cpu: 4, memory: 16Gi}
    workerGroupSpecs:
      - groupName: engine
        labels: {levelmill/node: engine}
        minReplicas: 0
        maxReplicas: 64
        template:
          spec:
            serviceAccountName: YOUR-ACCOUNT
            nodeSelector: {node.kubernetes.io/instance-type: g6e.xlarge}
            tolerations: &gpu
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: ray
                image: *image
                resources:
                  limits: {cpu: 3, memory: 26Gi, nvidia.com/gpu: 1}
      - groupName: scorers
        labels: {levelmill/node: scorers}
        minReplicas: 0
        maxReplicas: 12
        template:
          spec:
            serviceAccountName: YOUR-ACCOUNT
            nodeSelector: {node.kubernetes.io/instance-type: g6.xlarge}
            tolerations: *gpu
            containers:
              - name: ray
                image: *image
                resources:
                  limits: {cpu: 3, memory: 12Gi, nvidia.com/gpu: 1}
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
                  limits: {cpu: 8, memory: 28Gi}
