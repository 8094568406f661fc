"""One module per paper, and the network that puts their heads on one encoder.

Shapes: B posts, L pieces, H encoder width, T targets, K aspects.
"""
