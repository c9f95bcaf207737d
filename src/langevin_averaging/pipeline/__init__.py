"""From cells to jobs: the plan, its costs and its preview, and what the rules ask."""
