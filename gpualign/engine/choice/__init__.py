"""Finding devices, and choosing where a job runs."""
