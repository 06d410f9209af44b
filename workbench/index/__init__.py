"""The Xapian index of Wikipedia, and the arrays beside it."""
