"""Conversations, turns, bookings and ratings in a database."""
