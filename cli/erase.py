"""rejoinder erase"""

from argparse import Namespace

from ..store.privacy import NotWiped, Traces, erase, find_traces
from .output import show
from .records import database


def run(options: Namespace) -> None:
    with database(options) as engine:
        try:
            traces = (find_traces if options.dry_run else erase)(engine, options.contact)
        except NotWiped as error:
            if any(error.traces):  # a second try cannot list them
                _list("Deleted, but not yet overwritten:", error.traces)
            raise
    if any(traces):
        _list("Would erase" if options.dry_run else "Erased", traces)
    else:
        show("Nobody has given that, so there is nothing to erase.")


def _list(verb: str, traces: Traces) -> None:
    show(
        f"{verb} {len(traces.conversations)} conversation(s), "
        f"and the details in {len(traces.bookings)} booking(s) "
        f"and {len(traces.events)} undelivered event(s).",
        *(f"conversation {conversation}" for conversation in sorted(traces.conversations)),
        *(f"booking {reference}" for reference in sorted(traces.bookings)),
    )
