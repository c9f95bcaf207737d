"""From a config to jobs: schema, grid, file names, costs and storage."""
