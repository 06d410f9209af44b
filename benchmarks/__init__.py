"""Speed beside peers: python -m benchmarks DATA [ROW...]"""
