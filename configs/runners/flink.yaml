# Flink through Beam's job server. These values fit deploy/flink/cluster.sh; for a cluster of your
# own, change the endpoint and add a temp_location that every machine can reach.
epochs_per_job: 5
beam:
  runner: PortableRunner
  job_endpoint: 127.0.0.1:8099
  environment_type: PROCESS
  environment_options: [process_command=coref-worker]  # on the PATH of each TaskManager
  environment_cache_millis: 10000
  parallelism: 2
  experiments: [disable_logging_submission_environment]  # a pip freeze before every job
