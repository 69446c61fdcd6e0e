"""From a project's files and a GPU to a cell: files -> dependencies -> claims -> pins -> cell -> matrix."""
