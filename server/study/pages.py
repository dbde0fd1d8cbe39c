"""Serving a study. One address shows each participant the step that the database says they are at."""

import functools
import logging
import re
import secrets
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlencode

import anyio.to_thread
import msgspec
import sqlalchemy as sa
from msgspec import Meta, Struct
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from ...store import studies
from ...store.database import DEFAULT_ADDRESS
from ...store.live import Unavailable
from ..app import assemble
from ..channels.endpoints import Channels
from ..dialogue.session import Session, conversation_id
from ..limits import network
from ..monitoring import log
from ..protocol import Refusal
from ..service import Service
from ..settings import Settings
from . import cards, judging
from .design import Study
from .rendering import render
from .results import Results, open_study_database

_ID = re.compile(r"[\w.@+-]{1,100}", re.ASCII)
_HEADERS = {  # any site may frame these pages, as some platforms do
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'self'; img-src data:; style-src 'self' 'unsafe-inline'",
}
_Scale = Annotated[int, Meta(ge=1, le=5)]
_Handler = Callable[[Request], Awaitable[Response]]


class Answers(Struct):
    achieved: Literal["yes", "no", "unsure"]
    understood: _Scale
    rating: _Scale
    comment: Annotated[str, Meta(max_length=4000)] = ""


class _Stop(Exception):
    """Show one of the short notices in place of the page."""

    def __init__(self, notice: str, status: int) -> None:
        self.notice, self.status = notice, status


def create_study_app(study: Study, settings: Settings | None = None) -> Starlette:
    """Of `settings`, the token, the limits and a database other than the default count. Raises InputError."""
    given = settings or Settings()
    database = study.database if given.database == DEFAULT_ADDRESS else given.database
    engine = open_study_database(study, database, create=True)
    first, *others = study.runs.values()
    kept = {name: getattr(given, name) for name in ("token", "rate_limit", "max_sockets")}
    service = Service(first, Settings(database=database, max_turns=100, **kept), beside=others)
    channels = _TrialChannels(service, study)
    site = _Site(study, service, channels, engine)
    routes = [
        Route("/", site.guarded(site.step)),
        Route("/report", site.guarded(site.report)),
        *(Route(f"/{post.__name__}", site.guarded(post), methods=["POST"]) for post in site.posts),
    ]
    return assemble(service, channels, routes)


class _TrialChannels(Channels):
    """A socket opens only a trial's conversation, and its run is the one in the database."""

    def __init__(self, service: Service, study: Study) -> None:
        super().__init__(service)
        self._runs = dict(zip(study.runs, service.traffic, strict=True))

    async def _open(self, token: str) -> tuple[Session, dict[str, Any]]:
        conversation = conversation_id("socket", token)
        if not (run := await self._service.store.read(studies.run_of, conversation)):
            raise Refusal("gone", "this server holds a study; open the link that you were given")
        session = self._session(conversation)
        session.assigned = self._runs[run]
        return session, await self._welcome(session, token, await session.resume())


class _Site:
    def __init__(self, study: Study, service: Service, channels: Channels, engine: sa.Engine) -> None:
        self._study, self._service, self._channels, self._engine = study, service, channels, engine
        self._store, self._domain = service.store, service.traffic.main.bot.domain
        self.posts = (self.consent, self.answers, self.pasted)

    def guarded(self, handler: _Handler) -> _Handler:
        @functools.wraps(handler)
        async def handle(request: Request) -> Response:
            try:
                self._service.limits.address.spend(network(request.client.host if request.client else ""))
                return await handler(request)
            except _Stop as stop:
                return self._page("notice", stop.status, notice=stop.notice)
            except Refusal:
                return self._page("notice", 429, notice="busy")
            except Unavailable as error:
                log("database unavailable", logging.ERROR, cause=str(error))
                return self._page("notice", 503, notice="busy")

        return handle

    async def step(self, request: Request) -> Response:
        settings = self._study.settings
        if settings.worker_parameter not in request.query_params and not settings.completion_code:
            # With a bare link, the page's script looks for an id that this browser was given before.
            return _redirect(f"?{settings.worker_parameter}={secrets.token_hex(8)}&assigned")
        worker, query = self._identity(request)
        if not (found := await self._store.read(studies.standing, worker)):
            if "declined" in request.query_params:
                raise _Stop("declined", 200)
            if await self._store.read(studies.is_full, self._study.plan.quota):
                raise _Stop("full", 409)
            return self._page("consent", query=query)
        if not (found.trial or found.participant.finished_at):  # the owner has deleted its conversation
            await self._store.write(studies.advance, self._study.plan, worker)
            return _redirect(query)
        if not (trial := found.trial):
            return self._page("done", code=self._study.code(worker), url=self._study.return_url(worker))
        wants_questions, goal = "questions" in request.query_params, self._study.design.cards[trial.card]
        effort = await self._effort(trial) if wants_questions else None
        return self._page(
            "questions" if effort and effort.is_enough else "task",
            query=query,
            number=trial.number,
            token=self._study.token(worker, trial.number),
            noun=self._domain.task.noun,
            tiles=cards.tiles(goal, self._domain, trial.conversation),
            too_soon=wants_questions,
            unsaid=effort and [self._domain.label(name) for name in effort.unsaid],
            tries_left=effort and judging.LEAST_TRIES - effort.tries,
        )

    async def consent(self, request: Request) -> Response:
        worker, query = self._identity(request)
        submission = request.query_params.get(self._study.settings.submission_parameter or "") or None
        scripted = (await _form(request)).get("client") != "browser"
        if not await self._store.write(studies.enrol, self._study.plan, worker, submission, scripted):
            raise _Stop("full", 409)
        return _redirect(query)

    async def answers(self, request: Request) -> Response:
        """Answers that come twice, too soon or for another trial change nothing."""
        (worker, query), form = self._identity(request), await _form(request)
        trial = await self._trial(worker)
        if not trial or form.get("trial") != str(trial.number):
            return _redirect(query)
        if not (await self._effort(trial)).is_enough:
            return _redirect(f"{query}&questions")
        try:
            answers = msgspec.to_builtins(msgspec.convert(form, Answers, strict=False))
        except msgspec.ValidationError:
            raise _Stop("incomplete", 400) from None
        answers["comment"] = answers["comment"].replace("\0", "")
        await self._store.write(studies.answer, self._study.plan, worker, trial, answers)
        return _redirect(query)

    async def pasted(self, request: Request) -> Response:
        if trial := await self._trial(self._identity(request)[0]):
            await self._store.write(studies.note_paste, trial.conversation)
        return Response(status_code=204)

    async def report(self, request: Request) -> Response:
        if not self._channels.is_owner(request):
            raise _Stop("token", 401)

        def page() -> str:
            with self._engine.connect() as connection:
                return Results.read(self._study, connection, self._domain).report().html()

        return HTMLResponse(await anyio.to_thread.run_sync(page), headers=_HEADERS)

    def _identity(self, request: Request) -> tuple[str, str]:
        """The worker's id, and the query that carries it from page to page in place of a cookie."""
        worker, submission = self._study.settings.worker_parameter, self._study.settings.submission_parameter
        given = {
            name: value for name in (worker, submission or "") if (value := request.query_params.get(name))
        }
        if worker not in given or not all(map(_ID.fullmatch, given.values())):
            raise _Stop("bad_link", 400)
        return given[worker], "?" + urlencode(given)

    async def _trial(self, worker: str) -> sa.Row | None:
        found = await self._store.read(studies.standing, worker)
        return found.trial if found else None

    async def _effort(self, trial: sa.Row) -> judging.Effort:
        turns = await self._store.read(studies.said, trial.conversation)
        return judging.effort(self._study.design.cards[trial.card], self._domain, turns)

    def _page(self, template: str, status: int = 200, **fields: Any) -> Response:
        page = render(template, study=self._study.settings, study_id=self._study.id, **fields)
        return HTMLResponse(page, status, _HEADERS)


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


def _redirect(query: str) -> Response:
    return RedirectResponse(f"./{query}", 303, _HEADERS)  # relative, so that a proxy may add a path
