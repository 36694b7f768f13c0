"""The routes. Until a browser has joined, the join page is all that it gets."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from importlib import resources
from pathlib import Path

import jinja2
from aiohttp import web

from arithnet.course.students.names import MAX_NAME_LENGTH
from arithnet.course.students.registry import NameTakenError, Student
from arithnet.errors import ArithnetError
from arithnet.serve.app_process import screen_size
from arithnet.serve.auth import Auth, SessionCookie, WrongCodeError
from arithnet.serve.browser_tab import CloseCode
from arithnet.serve.class_code import TooManyGuessesError
from arithnet.serve.sessions import ClassFullError

COOKIE, COOKIE_SECONDS = "arithnet", 365 * 24 * 3600
MAX_FORM_BYTES, MAX_MESSAGE_BYTES = 8192, 131_072  # bytes; a message may be a pasted explanation
WEB = Path(__file__).parent / "web"

_OPEN_TO_ALL = ("/", "/join")
_HEADERS = {
    # xterm.js writes its own style elements.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


_REFUSALS: dict[type, HTTPStatus] = {
    WrongCodeError: HTTPStatus.FORBIDDEN,
    NameTakenError: HTTPStatus.CONFLICT,
    TooManyGuessesError: HTTPStatus.TOO_MANY_REQUESTS,
    ClassFullError: HTTPStatus.SERVICE_UNAVAILABLE,
}


class Routes:
    """The request handlers, and the middleware that guards them."""

    def __init__(self, auth: Auth) -> None:
        self._auth, self._sessions = auth, auth.sessions
        self._pages = jinja2.Environment(loader=jinja2.FileSystemLoader(WEB), autoescape=True)

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard], client_max_size=MAX_FORM_BYTES)
        application.add_routes(
            [
                web.get("/", self._front_page),
                web.get("/join", self._join_page),
                web.post("/join", self._join),
                web.post("/leave", self._leave),
                web.get("/ws", self._connect),
                web.get("/download/{key}", self._download),
                web.static("/static", str(resources.files("textual_serve") / "static")),
                web.static("/assets", WEB / "assets"),
            ]
        )
        application.on_response_prepare.append(_add_headers)
        return application

    @web.middleware
    async def _guard(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        # A browser says which site's page is asking, and a page cannot lie about it.
        origin = request.headers.get("Origin", f"http://{request.host}")
        if origin.partition("://")[2].lower() != request.host.lower():
            raise web.HTTPForbidden(text="Pages of other sites may not use this class.")
        if request.path not in _OPEN_TO_ALL and not self._student(request):
            raise web.HTTPForbidden(text="Join the class first.")
        return await handler(request)

    def _student(self, request: web.Request) -> Student | None:
        return self._auth.student(_cookie(request))

    def _page(self, template: str, status: int = HTTPStatus.OK, **values: object) -> web.Response:
        text = self._pages.get_template(template).render(longest_name=MAX_NAME_LENGTH, **values)
        return web.Response(
            body=text.encode(errors="replace"),
            status=status,
            content_type="text/html",
            charset="utf-8",
        )

    async def _front_page(self, request: web.Request) -> web.Response:
        if student := self._student(request):
            # The host that the browser asked for, which need not be the one that we listen on.
            return self._page("app.html", name=student.name, host=request.host)
        cookie = _cookie(request)
        return _with_cookie(self._page("join.html", name=self._auth.name_last_time(cookie)), cookie)

    async def _join_page(self, request: web.Request) -> web.Response:
        return _with_cookie(self._page("join.html"), _cookie(request))

    async def _join(self, request: web.Request) -> web.Response:
        try:
            form = await request.post()
        except (ValueError, LookupError) as error:  # bytes or a charset that cannot be decoded
            raise web.HTTPBadRequest(text="That is not the join form.") from error
        name, code = (v if isinstance(v := form.get(key), str) else "" for key in ("name", "code"))
        try:
            cookie = await self._auth.join(
                _cookie(request),
                name,
                code,
                request.remote or "",
                lambda: request.transport is None,
            )
        except ArithnetError as error:
            status = _REFUSALS.get(type(error), HTTPStatus.BAD_REQUEST)
            return self._page("join.html", status, name=name, code=code, problem=str(error))
        return _with_cookie(_to_front_page(), cookie)

    async def _leave(self, request: web.Request) -> web.Response:
        cookie = _cookie(request)
        try:
            self._auth.leave(cookie)
        except ArithnetError:  # a full disk; a new token shuts the name too
            cookie = SessionCookie.read("")
        return _with_cookie(_to_front_page(), cookie._replace(key=""))

    async def _connect(self, request: web.Request) -> web.WebSocketResponse:
        student = self._student(request)
        assert student
        with suppress(ArithnetError):  # a full disk should not keep them out
            student.end_admission()
        browser = web.WebSocketResponse(heartbeat=15, max_msg_size=MAX_MESSAGE_BYTES)
        await browser.prepare(request)
        try:
            await self._sessions.run_app(student, browser, screen_size(request.query))
        except ClassFullError:
            await browser.close(code=CloseCode.FULL)
        return browser

    async def _download(self, request: web.Request) -> web.Response:
        student, key = self._student(request), request.match_info["key"]
        assert student
        with suppress(KeyError, ValueError):  # textual-serve's "unknown" and "too slow"
            downloads = self._sessions.apps[student.key].downloads
            file = await downloads.get_download_metadata(key)
            content = b"".join([chunk async for chunk in downloads.download(key)])
            if str(len(content)) == file.name:  # the app may have ended half-way
                disposition = f'attachment; filename="{file.file_name}"'  # ours, and in ASCII
                return web.Response(body=content, headers={"Content-Disposition": disposition})
        raise web.HTTPNotFound(text="That download is over, or was cut short. Save it again.")


def _to_front_page() -> web.Response:
    return web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": "/"})


def _with_cookie(response: web.Response, cookie: SessionCookie) -> web.Response:
    """The join page gives the cookie too, so that a lost reply to Join does not lose the name."""
    response.set_cookie(COOKIE, str(cookie), max_age=COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response


def _cookie(request: web.Request) -> SessionCookie:
    return SessionCookie.read(request.cookies.get(COOKIE, ""))


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
