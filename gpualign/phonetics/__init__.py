"""From text to sounds, and from sounds to features, classes and contexts."""
