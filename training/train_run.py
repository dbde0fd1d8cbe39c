"""From a domain to a saved run: learn the language, tune the rule, learn, pick a checkpoint, measure."""

import dataclasses
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any

from msgspec import structs

from ..kb.domain import Domain, load_domain
from ..kb.errors import InputError
from ..kb.faq import writings_of
from ..nlu.language import English
from ..nlu.models.model import Model
from ..nlu.models.pretrained import encoder_files, load_encoder
from ..nlu.parser.owner_examples import read_labelled
from ..policies.networks.mlp import arrays_of
from ..simulator.settings import NLUErrorModel, Settings, Traits, settings_from
from ..simulator.users.own_user import UserClass, user_class
from .evaluation.evaluator import Evaluator
from .evaluation.excerpt import excerpt
from .folder import check_destination, load, save
from .learners import ADOPTED, RULE, find_learner
from .recipe import Recipe, recipe_for
from .reports.assessment import NOISE_LEVELS, assess
from .reports.summary import Summary
from .run import Run
from .trainer import Progress, Trainer, check_device, check_effort

_OWN_USER_EFFORT = 0.25  # a user written in Python is much slower
_REPORT_DIALOGUES = 2000  # at each level of noise
_CARRYING_ON = 1 / 6  # of the effort, for the policy: most of it is learned already


def train(
    domain: str | PathLike[str] | Domain,
    out: str | PathLike[str],
    *,
    policy: str | Recipe | None = None,
    seed: int = 0,
    effort: float | None = None,
    from_scratch: bool = False,
    from_run: str | PathLike[str] | None = None,
    acts_only: bool = False,
    device: str = "cpu",
    user: str | UserClass | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    report: Callable[[Progress], None] = lambda _: None,
    stop: Event | None = None,
) -> Run:
    """Train a policy and save it as a run in `out`. The same arguments give the same run.

    `policy` is a name, with any settings as in `dqn:network=flat`. `effort` scales the length of training.
    DQN and BBQN start from the shipped weights, unless `from_scratch`; `from_run` carries on from a run.
    `acts_only` skips the language side. Setting `stop` ends it early, with the best policy so far.
    """
    effort = (_OWN_USER_EFFORT if user else 1.0) if effort is None else effort
    check_effort(effort, seed)
    earlier = None if from_run is None else load(from_run)
    if earlier and settings is None:
        settings = structs.replace(earlier.manifest.simulator, typists=None)
    domain, share = load_domain(domain), _CARRYING_ON if earlier and earlier.weights else 1
    users = Evaluator(domain, settings_from(settings), "train", user and user_class(user), seed)
    learns_language = not (acts_only or domain.spec.language.parser)
    with _precompiling(learns_language, domain.task.finds):
        if not isinstance(policy, Recipe):
            policy = recipe_for(policy, domain, effort * share, from_scratch, earlier)
        check_device(device)
        check_destination(Path(out), domain)
        language, typists = _language_side(
            domain, learns_language, effort, seed, lambda *now: report(Progress(*now))
        )
        if users.settings.traits == Traits() and not users.settings.typists:  # the owner's own noise stands
            users = dataclasses.replace(users, settings=structs.replace(users.settings, typists=typists))
        trainer = Trainer(users, effort, device, report, stop or Event(), earlier, share)
        run, test = trainer.trained(policy), dataclasses.replace(users, split="test")
        page = _report(run, users, trainer.scaled(test.affordable(_REPORT_DIALOGUES)))
        return save(dataclasses.replace(run, language=language), Path(out), page)


def _language_side(
    domain: Domain, with_parser: bool, effort: float, seed: int, report: Callable[[str, float], None]
) -> tuple[Model | None, NLUErrorModel | None]:
    """The parser and the answers to side questions, if the domain needs them, and the parser's errors."""
    English(excerpt(domain)).check()
    labelled, writings, model, typists = read_labelled(domain), writings_of(domain), None, None
    if with_parser:
        encoder = load_encoder(encoder_files(domain.spec.language.encoder, domain.path.parent))
        from .calibration import build_language

        for note in labelled.notes:
            report(note, 0)
        model, typists = build_language(excerpt(domain), labelled, encoder, effort, seed, report)
    if domain.spec.questions.faq or domain.spec.questions.documents:
        from ..nlu.training.answer_training import learn_answers
        from ..policies.networks.trainable import one_thread

        with one_thread():
            model = learn_answers(domain, writings, model, seed, report)
    return model, typists


def _report(run: Run, users: Evaluator, dialogues: int) -> str:
    from .reports.report import html_report

    found = [
        assess(name, policy, users, NOISE_LEVELS, dialogues, [] if name == RULE else run.manifest.curve)
        for name, policy in run.policies().items()
    ]
    note = "The figures that train prints differ, since its users are misheard as they are in training."
    return html_report(run.domain.task.name, Summary(found), note)


def adopt(model: Any, domain: str | PathLike[str] | Domain, out: str | PathLike[str], **options: Any) -> Run:
    """Make a run around a model that your own code trained on the domain's env. `options` are `train`'s."""
    domain, learner, weights = load_domain(domain), find_learner(ADOPTED), arrays_of(model)
    try:
        learner.policy(weights, domain)
    except ValueError as error:
        raise InputError(f"{error}; train it on this domain's env") from None
    return train(domain, out, policy=Recipe(ADOPTED, learner, start=weights), **options)


@contextmanager
def _precompiling(simulator_first: bool, finds: bool) -> Iterator[None]:
    """Fill the kernel cache from another process, so that even the first chat starts at once."""
    command = [sys.executable, "-P", "-m", f"{__package__}.precompile", *["simulator"] * simulator_first]
    command += ["films"] * finds
    helper = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )
    try:
        yield
    finally:
        helper.kill()
        helper.wait()
