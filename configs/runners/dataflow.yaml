# Dataflow. Add --project, --region and --temp_location gs://BUCKET/tmp.
beam:
  runner: DataflowRunner
  setup_file: ../../setup.py  # or sdk_container_image, built from deploy/Dockerfile
  machine_type: n2-standard-4
  max_num_workers: 50
  # Each core has a Python process already; more threads would only hold more batches in memory.
  number_of_worker_harness_threads: 1
