"""What the paper proves or assumes, and the cases that can be solved exactly."""
