"""CUDA and OpenCL behind one interface, with the kernels' sources and their cache."""
