"""A stand-in for FL Studio that runs scripts under its sandbox, with its reported faults."""
