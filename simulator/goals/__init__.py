"""Drawing what simulated users want."""
