"""The command line: parse, call Workbench, print."""
