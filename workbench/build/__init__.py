"""Build, list and free what a workspace stores."""
