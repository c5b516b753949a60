"""The kernel sources that are particular to CUDA."""
