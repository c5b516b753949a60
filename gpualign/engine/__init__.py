"""Dynamic programming on integers, in NumPy, OpenCL and CUDA. It knows nothing of linguistics."""
