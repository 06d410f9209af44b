"""What only maintainers run: remaking the data that ships with the package."""
