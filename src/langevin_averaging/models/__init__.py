"""Problems, and the planted models that make them."""
