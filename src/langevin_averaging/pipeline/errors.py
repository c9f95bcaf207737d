"""Errors that a user can mend, shown as one message without a traceback."""


class ConfigError(ValueError):
    """The config is wrong, or asks for more than its limits allow."""


class CacheError(OSError):
    """A stored file cannot be used."""
