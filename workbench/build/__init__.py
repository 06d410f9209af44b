"""Build, list and free what a workspace stores."""

# Requests a minute to a live wiki. Wikimedia allows about 200 to a client that gives a contact.
RATE = 170
