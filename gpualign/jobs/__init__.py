"""What every computing call does first: check its options and encode its words."""
