"""From a config file to cells: reading, schema and grid."""

# These add a user's models to MODELS.
from . import file_model as file_model
from . import function_model as function_model
