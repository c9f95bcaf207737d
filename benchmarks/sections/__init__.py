"""One measurement a file. Each has `measure(sizes, report)`."""
