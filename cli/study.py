"""rejoinder study"""

import os
import shlex
from argparse import Namespace

import msgspec

from ..server import Settings
from ..server.app import listen, serve
from ..server.study import Results, create_study, create_study_app, load_study
from ..server.study.design import SETTINGS
from ..server.study.results import Payment, open_study_database
from ..store.export import export
from .output import columns, show
from .records import guarded
from .serve import address


def run(options: Namespace) -> None:
    {"create": _create, "serve": _serve, "report": _report, "export": _export}[options.step](options)


def _create(options: Namespace) -> None:
    chosen = ("participants", "dialogues", "prolific", "return_url", "seed")
    study = create_study(options.study, options.runs, **{name: getattr(options, name) for name in chosen})
    settings = study.settings
    show(
        f"{settings.participants} participants will each hold {settings.dialogues} chat(s), "
        f"on {len(study.design.cards)} goal cards, with {', '.join(study.runs)}.",
        f"Put your own consent text and contact in {study.folder / SETTINGS}, then:",
        f"  rejoinder study serve {shlex.quote(options.study)}",
    )


def _serve(options: Namespace) -> None:
    study, token = load_study(options.study), os.environ.get("REJOINDER_TOKEN")
    settings = Settings(
        database=options.database or study.database, token=token, rate_limit=options.rate_limit
    )
    with listen(options.host, options.port) as listener:
        app, home = create_study_app(study, settings), address(listener)
        show(
            f"Serving {options.study} at {home}. Ctrl-C stops it.",
            f"A platform's link is {home}{study.query}",
        )
        show(
            f"Its report is at {home}report?token=TOKEN"
            if token
            else "Set REJOINDER_TOKEN to see its report live."
        )
        serve(app, listener, settings)


def _results(options: Namespace) -> Results:
    study = load_study(options.study)
    with guarded(open_study_database(study, options.database)) as engine, engine.connect() as connection:
        return Results.read(study, connection)


def _report(options: Namespace) -> None:
    results = _results(options)
    report, page = results.report(options.without_flagged), results.study.folder / "report.html"
    if options.json:
        return print(msgspec.json.encode(report).decode())
    page.write_text(report.html(), "utf-8")
    show(report.headline, "", columns(report.run_table()), "")
    if report.comparisons:
        show(columns(report.comparison_table()), "")
    show(f"Intervals are 95%, clustered by participant. The transcripts are in {page}.")


def _export(options: Namespace) -> None:
    payments = _results(options).payments()
    export(map(dict, payments), options.file, columns=list(Payment.__annotations__))
    counts = [sum(payment["pay"] == verdict for payment in payments) for verdict in ("yes", "check", "no")]
    show("Wrote {}: {} to pay, {} flagged to check first, {} not finished.".format(options.file, *counts))
