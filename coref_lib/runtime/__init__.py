"""What all our code runs on: its kinds of failure, compiled kernels, and plug-ins."""
