"""Personal details in text: finding, checking and masking them."""
