"""What a booking needs and takes, and which rows may be booked."""
