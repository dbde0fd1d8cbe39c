"""What a domain's slots are about, and the phrases that name them and their values."""
