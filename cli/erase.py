"""rejoinder erase"""

from argparse import Namespace

from ..store.privacy import erase, find_traces
from .output import show
from .records import database


def run(options: Namespace) -> None:
    with database(options) as engine:
        traces = (find_traces if options.dry_run else erase)(engine, options.contact)
    if not any(traces):
        show("Nobody has given that, so there is nothing to erase.")
        return
    show(
        f"{'Would erase' if options.dry_run else 'Erased'} {len(traces.conversations)} conversation(s), "
        f"and the details in {len(traces.bookings)} booking(s) "
        f"and {len(traces.events)} undelivered event(s).",
        *(f"conversation {conversation}" for conversation in sorted(traces.conversations)),
        *(f"booking {reference}" for reference in sorted(traces.bookings)),
    )
