"""Gold sets: reciprocal links, benchmark readers and the stored form."""
