"""What the local modes raise."""


class LocalError(Exception):
    """Something on this machine could not be started, or has stopped. The text is for the user."""
