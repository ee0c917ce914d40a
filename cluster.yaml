# A levelmill cluster on AWS, for `ray up cluster.yaml`. docs/clusters.md explains it.
# It is checked against Ray's schema and EC2's API model, but has never been launched.
cluster_name: levelmill
max_workers: 92
upscaling_speed: 10
idle_timeout_minutes: 3
auth_mode: token

provider:
  type: aws
  region: us-west-2
  availability_zone: us-west-2a,us-west-2b,us-west-2c
  cache_stopped_nodes: false  # a stopped node's disk is still paid for

auth:
  ssh_user: ubuntu

head_node_type: head

# The `levelmill/node` labels tell each pool where it belongs. Replace the three names that hold YOUR.
available_node_types:
  head:
    resources: {CPU: 0}  # it runs the driver and Ray, and no model
    labels: {levelmill/node: head}
    node_config:
      InstanceType: m6i.2xlarge
      # The Deep Learning Base GPU image (Ubuntu) of your region: vLLM needs a recent NVIDIA driver.
      ImageId: &image ami-YOUR-IMAGE
      IamInstanceProfile: {Name: YOUR-HEAD-PROFILE}
      MetadataOptions: &metadata {HttpTokens: required}
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 200, VolumeType: gp3, Throughput: 500, Encrypted: true}

  engine: &engine  # one L40S of 48 GB
    min_workers: 0
    max_workers: 64
    resources: {CPU: 4, GPU: 1}
    labels: {levelmill/node: engine}
    node_config: &worker
      InstanceType: g6e.xlarge
      InstanceMarketOptions: {MarketType: spot}
      ImageId: *image
      IamInstanceProfile: {Name: YOUR-WORKER-PROFILE}
      MetadataOptions: *metadata
      BlockDeviceMappings: *disk

  scorers: &scorers  # one L4 of 24 GB
    min_workers: 0
    max_workers: 12
    resources: {CPU: 4, GPU: 1}
    labels: {levelmill/node: scorers}
    node_config:
      <<: *worker
      InstanceType: g6.xlarge

  cpu: &cpu  # shard runners and the lexical pool
    min_workers: 0
    max_workers: 16
    resources: {CPU: 16}
    labels: {levelmill/node: cpu}
    node_config:
      <<: *worker
      InstanceType: m6i.4xlarge

  # For when a type above has no spot capacity. `max_workers` at the top bounds them all.
  engine-2:
    <<: *engine
    resources: {CPU: 8, GPU: 1}
    node_config: {<<: *worker, InstanceType: g6e.2xlarge}
  scorers-2:
    <<: *scorers
    node_config: {<<: *worker, InstanceType: g5.xlarge}
  cpu-2:
    <<: *cpu
    node_config: {<<: *worker, InstanceType: m5.4xlarge}

# scripts/submit builds the wheel. The head passes its copy on, so every node has the head's version.
file_mounts:
  ~/levelmill-dist: ./dist/cluster

setup_commands:
  - test -x ~/uv/bin/uv || python3 -m pip install --target ~/uv uv
  - test -d ~/venv || ~/uv/bin/uv venv --python 3.11.13 ~/venv  # Ray needs one patch version
  - grep -q venv/bin ~/.bashrc || echo 'export PATH=~/venv/bin:$PATH RAY_USAGE_STATS_ENABLED=0' >> ~/.bashrc
  - >-
    ~/uv/bin/uv pip install --python ~/venv --exclude-newer "$(cat ~/levelmill-dist/built)"
    --reinstall-package levelmill "$(ls ~/levelmill-dist/*.whl)[gpu]"

head_setup_commands: []
worker_setup_commands: []

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --object-manager-port=8076 --disable-usage-stats
    --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml

worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076 --disable-usage-stats
