"""Failures that a user can act on. The command line prints the message and exits with the status."""


class StancewatchError(Exception):
    """The job cannot go on: unusable input, a full disk, an unreachable service."""

    exit_status = 1


class UsageError(StancewatchError):
    """A flag or a configuration key is wrong."""

    exit_status = 2
