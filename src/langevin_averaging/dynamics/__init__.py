"""Algorithm 1 and SGD as the paper writes them, and the driver that averages their steps."""
