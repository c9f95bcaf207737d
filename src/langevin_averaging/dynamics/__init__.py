"""Algorithm 1 and minibatch SGD, with their kernels and running averages."""
