# Dataflow. Add --project, --region and --temp_location gs://BUCKET/tmp.
# Workers get the coref-beam that submits the job, unless --sdk_container_image has one.
beam:
  runner: DataflowRunner
  machine_type: n2-standard-4
  max_num_workers: 50
  # Each core has a Python process already; more threads would only hold more batches in memory.
  number_of_worker_harness_threads: 1
