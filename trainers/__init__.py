"""Data, networks, training, evaluation and export: the only code that imports torch."""
