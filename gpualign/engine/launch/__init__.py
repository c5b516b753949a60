"""The back end for devices: it lays out work for the kernels, which CUDA and OpenCL both run."""
