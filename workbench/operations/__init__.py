"""What the commands and the Python API do with a workspace, one job a file."""
