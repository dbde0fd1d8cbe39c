"""Opening hours as people write them, in OpenStreetMap's syntax."""


def to_osm(text: str) -> str:
    """Raises InputError."""
    return text
