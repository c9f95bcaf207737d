"""The two planted models, and fresh samples from them."""
