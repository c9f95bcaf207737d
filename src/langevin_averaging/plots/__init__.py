"""One kind of figure a file, in one shared style."""
