"""rejoinder learn"""

import shlex
from argparse import Namespace
from contextlib import closing

import msgspec

from ..training import Run, load
from ..training.feedback import Findings, learn
from ..training.feedback.improving import LEAST_DIALOGUES
from ..training.feedback.off_policy import LEAST_EFFECTIVE_SIZE
from ..training.reports.summary import Estimate
from .output import columns, show
from .progress import Display
from .records import database
from .review import show_review

_SPLIT = "rejoinder serve {run} --split {out}=0.1 --explore"
_VERDICTS = {
    "too_little_data": "Too little data: it takes {least} dialogues held by {run}, and there are {own}.",
    "no_gain": "Do not promote: no policy was found that earns clearly more with fewer wrong bookings.",
    "worse": "Do not promote: the logs show that the new policy would do worse.",
    "unsupported": "Do not promote yet: the logs cannot judge the new policy. That takes traffic served with "
    "--explore, and an effective sample size of {size}. Try it on a share:\n  " + _SPLIT,
    "undecided": "Do not promote yet: the gain is not certain. Gather more logs, or try it on a share:\n  "
    + _SPLIT,
    "promote": "Promote {out}: the logs show that it earns more. Served so, it can be rolled back:\n"
    "  rejoinder serve {run} --split {out}=1",
}


def run(options: Namespace) -> None:
    with database(options) as engine, closing(Display()) as display:
        chosen = {name: getattr(options, name) for name in ("effort", "seed", "wrong_bookings")}
        findings, review = learn(options.run, engine, options.out, report=display.update, **chosen)
    if options.json:
        return print(msgspec.json.encode(msgspec.to_builtins(findings) | {"review": review}).decode())
    skipped = "".join(
        f"; left out {count:,} conversation(s) {why}" for why, count in findings.skipped.items()
    )
    show("", f"Read {findings.dialogues:,} dialogues, {findings.explored:,} with exploration{skipped}.", "")
    show_review(review, 5)
    _show_fit(findings, load(options.run))
    _show_policies(findings)
    if bolder := findings.bolder:
        show("", f"In simulation, a bolder policy earns {bolder.reward:.2f}.")
        show(
            f"To accept its share of wrong bookings, give --wrong-bookings {bolder.wrong_bookings + 5e-4:.3f}"
        )
    names = {name: shlex.quote(getattr(options, name)) for name in ("run", "out")}
    figures = {"least": LEAST_DIALOGUES, "own": findings.fitted_to, "size": LEAST_EFFECTIVE_SIZE}
    show("", _VERDICTS[findings.verdict].format(**names, **figures))
    if findings.keeps_old_policy:
        show(f"{options.out} keeps the old policy.")


def _show_fit(findings: Findings, run: Run) -> None:
    if findings.simulator:
        rows = [["users", "in training", "in the logs"]]
        for name in ("patience", "noise", "volunteering"):
            ranges = (getattr(one.traits, name) for one in (run.manifest.simulator, findings.simulator))
            rows.append(
                [name, *("{:.3g} to {:.3g}".format(*(round(end, 2) for end in ends)) for ends in ranges)]
            )
        care = sorted(findings.care.items(), key=lambda pair: -abs(pair[1] - run.domain.care[pair[0]]))[:5]
        rows += [
            [f"care about {name}", f"{run.domain.care[name]:.0%}", f"{share:.0%}"] for name, share in care
        ]
        show("", columns(rows))


def _show_policies(findings: Findings) -> None:
    if len(findings.simulated) < 2:
        return
    old, new = findings.simulated.values()
    rows = [["", "old", "new", "gain"]]
    for label, name, form in (("reward", "reward", ".2f"), ("wrong bookings", "wrong_bookings", ".3f")):
        before, after = getattr(old, name), getattr(new, name)
        rows.append([f"{label}, simulated", *(format(one, form) for one in (before, after, after - before))])
    if found := findings.estimate:
        figures = (Estimate(one.mean, one.low, one.high) for one in (found.old, found.new, found.gain))
        rows.append(["reward, off-policy", *(f"{figure:.2f}" for figure in figures)])
    show("", columns(rows))
    if found:
        size = f"{found.effective_size:.0f} of {found.dialogues:,}"
        show(
            "", f"Intervals are 95%. The effective sample size is {size} dialogues that it did not train on."
        )
