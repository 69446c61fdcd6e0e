from projects import project_with_empty_mirror  # noqa: F401
