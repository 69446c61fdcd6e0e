"""From a project, a host or an error log to a cell that works."""
