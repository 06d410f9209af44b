"""The features of Ercan and Cicekli (2012), and their classifier."""
