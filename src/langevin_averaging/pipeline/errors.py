"""Errors that a user can mend, shown as one message without a traceback."""


class ConfigError(ValueError):
    """The config is wrong, or asks for more than its limits allow."""


class MethodError(ValueError):
    """A user's method returned something that is no direction."""


class CacheError(OSError):
    """A stored file cannot be used."""
