"""The columns that name things in the tables."""

CASE = ["model", "link", "k"]
VARIANT = ["method", "setting", "estimator"]
CURVE = ["experiment", *CASE, *VARIANT]
