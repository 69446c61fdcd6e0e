"""From a failure log to its root cause, a cure and a cell that would work."""
