"""What every computing call does first: a `Request` checks its input, and a `Job` encodes it."""
