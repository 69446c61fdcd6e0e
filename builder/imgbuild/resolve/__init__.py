"""From a project's files and a GPU to a cell: files -> dependencies -> constraints -> pins -> cell -> matrix."""
