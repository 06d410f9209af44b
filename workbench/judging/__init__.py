"""Judge pooled phrases on users' own documents, to tell which method is best for them."""
