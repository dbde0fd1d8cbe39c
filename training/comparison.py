"""Policies, seeds and levels of noise side by side, in a folder that a later call takes up again."""

import csv
import hashlib
import io
import re
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from ..kb.domain import Domain, load_domain
from ..kb.errors import InputError, reading
from ..simulator.settings import Settings, settings_from
from ..simulator.users.own_user import user_class
from .evaluation.evaluator import Evaluator, check_dialogues
from .experiments.benchmarks import benchmarks
from .experiments.trials import Plan, Result, Trial, live_rows, unzip, zipped_domain
from .experiments.workers import on_cores, on_ray
from .folder import REPORT
from .learners import RULE, default_policy
from .recipe import recipe_for
from .reports.assessment import NOISE_LEVELS
from .reports.report import html_report
from .reports.summary import FIGURES, Summary
from .trainer import Progress, check_device, check_effort

PLAN = "comparison.json"
MAX_SEEDS = 1000
_DIALOGUES = 10_000


def compare(
    domain: str | PathLike[str] | Domain,
    out: str | PathLike[str],
    *,
    policies: Sequence[str] = (),
    seeds: int = 5,
    noise: Sequence[float] = (),
    dialogues: int | None = None,
    effort: float = 1.0,
    starter: bool = False,
    user: str | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    device: str = "cpu",
    workers: int | None = None,
    ray: str | None = None,
    report: Callable[[Progress], None] = lambda _: None,
) -> Summary:
    """Train each policy with each seed, test it at each level of noise, and write the results to `out`.

    `domain` may name a benchmark. Learners start from scratch, unless `starter`. Trials that `out` already
    holds are not run again. The figures do not depend on where, or in what order, the trials run.
    """
    check_effort(effort, 0)
    if not 1 <= seeds <= MAX_SEEDS or (workers is not None and workers < 1):
        raise InputError(f"give from 1 to {MAX_SEEDS} seeds, and 1 worker or more")
    if dialogues is not None:
        check_dialogues(dialogues)
    name = domain if isinstance(domain, str) and domain in benchmarks() else None
    if name:
        if noise or dialogues or user or settings:
            raise InputError(f"{name} fixes the noise, the dialogues and the users; leave those options out")
        benchmark = benchmarks()[name]
        users, noise, dialogues = benchmark.checked_users(), benchmark.noise, benchmark.dialogues
    else:
        users = Evaluator(load_domain(domain), settings_from(settings), "test", user and user_class(user))
    policies = list(dict.fromkeys(policies or (RULE, default_policy(users.domain))))
    for policy in policies:
        recipe_for(policy, users.domain, effort, from_scratch=not starter)
    for level in noise:
        users.settings.with_noise(level)
    if not ray:
        check_device(device)
    files, folder = zipped_domain(users.domain), Path(out)
    plan = Plan(
        release=version("rejoinder"),
        benchmark=name,
        domain=hashlib.sha256(files).hexdigest(),
        rows=live_rows(users.domain),
        simulator=users.settings,
        user=user,
        noise=tuple(sorted({float(level) for level in noise or NOISE_LEVELS})),
        dialogues=dialogues or users.affordable(_DIALOGUES),
        effort=effort,
        starter=starter,
    )
    _open(folder, plan)
    trials = [Trial(policy, seed, plan, files, device) for seed in range(seeds) for policy in policies]
    waiting = [trial for trial in trials if not _result_path(folder, trial.policy, trial.seed).exists()]
    if waiting:
        kept = len(trials) - len(waiting)
        report(
            Progress(f"Training {len(waiting)} run(s)" + (f"; {kept} are done already" if kept else ""), 0)
        )
        for done, (result, run) in enumerate(on_ray(waiting, ray) if ray else on_cores(waiting, workers), 1):
            policy, seed = result.assessment.policy, result.assessment.seed
            path = _result_path(folder, policy, seed)
            unzip(run, folder / "runs" / path.stem)
            _write(path, msgspec.json.encode(result))
            report(Progress(f"{done} of {len(waiting)}: {policy}, seed {seed}", 0))
    results = [_read(_result_path(folder, trial.policy, trial.seed), Result) for trial in trials]
    return _published(folder, plan, users.domain, results)


def _open(folder: Path, plan: Plan) -> None:
    if (folder / PLAN).is_file():
        earlier = _read(folder / PLAN, Plan)
        if changed := [
            name for name in plan.__struct_fields__ if getattr(plan, name) != getattr(earlier, name)
        ]:
            raise InputError(
                f"{folder} holds a comparison that differs in its {' and '.join(changed)}: "
                f"give what {PLAN} records, or choose another --out"
            )
    elif folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not a comparison: choose another --out, or move it away")
    else:
        _write(folder / PLAN, msgspec.json.format(msgspec.json.encode(plan)) + b"\n")


def _result_path(folder: Path, policy: str, seed: int) -> Path:
    name = re.sub(r"[^a-z0-9]+", "-", policy)[:60].strip("-")
    if name != policy:
        name += "-" + hashlib.sha256(policy.encode()).hexdigest()[:6]
    return folder / "trials" / f"{name}-{seed}.json"


def _read(path: Path, kind: Any) -> Any:
    with reading(path):
        text = path.read_text("utf-8-sig")
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is damaged ({error}): restore it, or delete it") from None


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, so that a comparison can be cut off at any moment."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_name(f".{path.name}")).write_bytes(content)
    draft.replace(path)


def _published(folder: Path, plan: Plan, domain: Domain, results: Sequence[Result]) -> Summary:
    summary = Summary([result.assessment for result in results])
    per_seed = [
        [
            found.policy,
            found.seed,
            noise,
            m.dialogues,
            *(getattr(m, name) for name in FIGURES),
            result.cpu_seconds,
        ]
        for result in results
        for found in [result.assessment]
        for noise, m in found.by_noise
    ]
    curves = [
        [found.policy, found.seed, point.dialogues, point.success, point.turns, point.reward, point.failures]
        for found in summary.assessments
        for point in found.curve
    ]
    differences = [
        [first, second, noise, figure, *summary.difference(first, second, noise, figure)]
        for first, second in summary.pairs
        for noise in summary.levels
        for figure in FIGURES
    ]
    tables = {
        "results": (["policy", "seed", "noise", "dialogues", *FIGURES, "cpu_seconds"], per_seed),
        "curves": (["policy", "seed", "dialogues", "success", "turns", "reward", "failures"], curves),
        "differences": (["policy", "minus", "noise", "figure", "mean", "low", "high"], differences),
    }
    for name, (header, rows) in tables.items():
        csv.writer(text := io.StringIO()).writerows([header, *rows])
        _write(folder / f"{name}.csv", text.getvalue().encode())
    start = "from the starter where they have one" if plan.starter else "from scratch"
    note = f"Learners start {start}, with an effort of {plan.effort:g}."
    _write(folder / REPORT, html_report(plan.benchmark or domain.task.name, summary, note).encode())
    return summary
