"""Methods that use a pretrained encoder. They need the extra `neural`."""
