"""Pictures, by Matplotlib. These modules are imported only when one is drawn."""
