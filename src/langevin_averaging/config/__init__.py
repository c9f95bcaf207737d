"""From a config file to cells: reading, schema and grid."""

from . import own_models as own_models  # adds a user's models to MODELS
