"""The embedded runtime: the whole pipeline in one process, from files, stdin or live sources to a folder."""
