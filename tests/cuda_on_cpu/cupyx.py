"""Pinned memory, which on a CPU is ordinary memory."""

import numpy as np

empty_pinned = np.empty
