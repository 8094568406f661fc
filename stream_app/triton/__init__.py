"""Inference on a Triton server: the client, and the model repository that the server loads."""
