"""The key of a booking that holds a row of each of several tasks."""

KEY_JOINT = " + "  # between the names of tasks that are booked together, and between the keys of their rows


def keys_in(key: str, task: str) -> list[str]:
    """The key of each row in an offer or a booking, given the name of its task or tasks."""
    keys, tasks = key.split(KEY_JOINT), task.split(KEY_JOINT)
    return keys if tasks[1:] and all(part.rpartition(":")[0] in tasks for part in keys) else [key]
