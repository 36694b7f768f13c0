"""What a browser gets before it has joined, and with somebody else's name."""

import asyncio
import html
import json
import re
import socket
import time
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import psutil
import pytest

from arithnet.course.students.registry import STUDENT_FILE, StudentRegistry
from arithnet.serve import addresses, class_code
from arithnet.serve.app_process import screen_size
from tests.serve.tabs import CODE

GUARDED = ["/ws", "/download/1", "/static/js/textual.js", "/static/", "/assets/app.js", "/other"]
ODD_NAMES = [
    'O\'Neil "Nell"',
    "../../outside",
    "$(touch hacked) `touch hacked`; touch hacked",
    "<b>bold</b><script>alert(1)</script>",
    "[bold]x[/",
    "{{ 7 * 7 }}",
    "=1+1",
    "--help",
    "CON",
    "李小龙",
    "محمد",
]


async def status_of(tab, path, **options):
    async with tab.http.get(tab.url + path, **options) as response:
        return response.status


async def gains_nothing(classroom, tab):
    assert [await status_of(tab, path) for path in GUARDED] == [403] * len(GUARDED)
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await tab.open()
    assert not classroom.sessions.apps


@pytest.mark.parametrize("code", [None, "", "maple-8", "maple", CODE * 2, "ü\0"])
async def test_a_missing_or_wrong_code_gains_nothing(classroom, code):
    tab = await classroom.tab()
    form = {"name": "Sam"} | ({} if code is None else {"code": code})
    async with tab.http.post(f"{tab.url}/join", data=form) as response:
        assert (response.status, dict(response.cookies)) == (403, {})
        assert "not the class code" in await response.text()
    await gains_nothing(classroom, tab)
    assert StudentRegistry().students() == []


async def test_a_made_up_cookie_gains_nothing(classroom):
    await classroom.tab("Sam")
    (sam,) = StudentRegistry().students()
    for token in ("0" * 64, sam.browser, sam.entry, "", "../x"):
        tab = await classroom.tab()
        tab.http.cookie_jar.update_cookies({"arithnet": f"{sam.folder.name}.{token}"})
        await gains_nothing(classroom, tab)


@pytest.mark.parametrize("typed", ["MAPLE-7", " maple 7 ", "maple7", "maple–7", "ｍａｐｌｅ７"])
async def test_the_code_as_it_is_copied_from_a_board(classroom, typed):
    assert (await (await classroom.tab()).join("Sam", typed))[0] == 200


async def test_guesses_wait_in_line_behind_wrong_ones_from_the_same_address(monkeypatch):
    monkeypatch.setattr(class_code, "SECONDS_PER_WRONG_GUESS", 0.01)
    monkeypatch.setattr(class_code, "MAX_WAITING", 4)
    checker, answered = class_code.CodeChecker("right"), []

    async def guess(code, address):
        try:
            answered.append((address, await checker.accepts(code, address)))
        except class_code.TooManyGuessesError:
            answered.append((address, "refused"))

    await asyncio.gather(
        *(guess(code, "a") for code in ["1", "2", "3", "right", "5"]), guess("right", "b")
    )
    assert answered == [("a", "refused"), ("b", True), *[("a", False)] * 3, ("a", True)]


async def test_abandoned_guesses_hold_nobody_up(classroom, monkeypatch):
    looked_at, normalise = [], class_code._normalise
    monkeypatch.setattr(class_code, "SECONDS_PER_WRONG_GUESS", 2)
    monkeypatch.setattr(
        class_code, "_normalise", lambda code: looked_at.append(code) or normalise(code)
    )
    tab = await classroom.tab()
    guesses = [asyncio.create_task(tab.join("Eve", "wrong")) for _ in range(30)]
    await asyncio.sleep(0.5)
    for each in guesses:
        each.cancel()
    await classroom.tab("Sam")
    assert looked_at.count("wrong") <= 2


def test_codes_are_fresh():
    assert len({class_code.CodeChecker().code for _ in range(20)}) == 20


@pytest.mark.parametrize(
    "origin", ["http://elsewhere.test", "null", "http://127.0.0.1:1", "{}.test"]
)
async def test_a_foreign_origin_gains_nothing_even_with_the_cookie_and_the_code(classroom, origin):
    tab, origin = await classroom.tab("Sam"), origin.format(classroom.url)
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await tab.http.ws_connect(f"{tab.url}/ws", origin=origin)
    form = {"name": "Eve", "code": CODE}
    async with tab.http.post(f"{tab.url}/join", data=form, headers={"Origin": origin}) as response:
        assert response.status == 403
    assert ([each.name for each in StudentRegistry().students()], classroom.sessions.apps) == (
        ["Sam"],
        {},
    )


async def test_odd_names_are_only_text(classroom, cli, tmp_path, home):
    for name in ODD_NAMES:
        tab = await classroom.tab()
        for code, status in (("wrong", 403), (CODE, 200)):
            answer, page = await tab.join(name, code)
            assert answer == status
            assert name in html.unescape(page)
            assert not re.search('<b>|<script>alert|"Nell', page)
    folders = [each.folder for each in StudentRegistry().students()]
    assert sorted(path for path in tmp_path.rglob("*") if path.is_file()) == sorted(
        [home / "class/serve.lock", *(folder / STUDENT_FILE for folder in folders)]
    )
    assert {folder.parent for folder in folders} == {home / "class/students"}
    for command in (["students"], ["lessons", "grade", home / "class"]):
        result = cli(*command, "--format", "json")
        assert sorted(row["name"] for row in json.loads(result.out)) == sorted(ODD_NAMES)
        assert result.err == ""
        assert "\n'=1+1," in cli(*command, "--format", "csv").out
    assert "[bold]x[/" in cli("students").out


@pytest.mark.parametrize("name", ["", " \t", "x" * 101, "\u200b"])
async def test_a_name_is_needed(classroom, name):
    status, page = await (await classroom.tab()).join(name)
    assert status == 400
    assert "A name is needed" in page


@pytest.mark.parametrize(
    ("body", "kind", "status"),
    [
        (b"name=\xff&code=\xff", "application/x-www-form-urlencoded", 400),
        (b"name=a", "application/x-www-form-urlencoded; charset=none", 400),
        (b"name=" + b"a" * 10_000, "application/x-www-form-urlencoded", 413),
        (b"junk", "multipart/form-data", 400),
        (b"{}", "application/json", 403),
    ],
    ids=range(5),
)
async def test_what_is_not_the_form_is_refused(classroom, body, kind, status):
    tab = await classroom.tab()
    async with tab.http.post(f"{tab.url}/join", data=body, headers={"Content-Type": kind}) as reply:
        assert reply.status in (status, 415)


async def test_a_name_stays_with_its_browser_until_the_teacher_admits_another(classroom, cli):
    first, second, third = (
        await classroom.tab("Sam Lee"),
        await classroom.tab(),
        await classroom.tab(),
    )
    for name in ("Sam Lee", " SAM  lee", "Sam\u200b Lee"):
        status, page = await second.join(name)
        assert status == 409
        assert "ask your teacher" in page
    await gains_nothing(classroom, second)

    assert cli("students", "--admit", "sam lee").code == 0
    assert (await second.join("Sam Lee", "wrong"))[0] == 403
    assert (await second.join("Sam Lee"))[0] == 200
    assert [(await each.join("Sam Lee"))[0] for each in (first, third)] == [409, 409]
    await gains_nothing(classroom, first)
    assert "Nobody has joined as 'Sue'" in cli("students", "--admit", "Sue").err


async def test_signing_out_leaves_nothing_for_the_next_at_that_browser(classroom):
    tab, copy = await classroom.tab("Sam"), await classroom.tab()
    copy.http.cookie_jar.update_cookies({each.key: each.value for each in tab.http.cookie_jar})
    assert await status_of(copy, "/assets/app.js") == 200
    assert "Class code" in await (await tab.http.post(f"{tab.url}/leave")).text()
    for each in (tab, copy):
        await gains_nothing(classroom, each)
        assert (await each.join("Sam"))[0] == 409


async def test_a_lost_reply_to_join_does_not_lose_the_name(classroom):
    tab, first_click = await classroom.tab(), await classroom.tab()
    await status_of(tab, "/")
    first_click.http.cookie_jar.update_cookies(
        {each.key: each.value for each in tab.http.cookie_jar}
    )
    assert [(await each.join("Sam"))[0] for each in (first_click, tab)] == [200, 200]


async def test_one_student_s_signing_out_does_not_lock_out_another(classroom):
    tab = await classroom.tab("Sam")
    await tab.join("Ada")
    await tab.http.post(f"{tab.url}/leave")
    assert [(await tab.join(name))[0] for name in ("Ada", "Sam")] == [409, 200]


async def test_an_admission_runs_out(classroom):
    await classroom.tab("Sam")
    StudentRegistry().find("Sam")._replace(open_until=time.time() - 1).save()
    assert (await (await classroom.tab()).join("Sam"))[0] == 409


async def test_a_damaged_card_shuts_the_name_until_it_is_admitted(classroom, cli):
    tab = await classroom.tab("Sam")
    (StudentRegistry().find("Sam").folder / STUDENT_FILE).write_text('{"format": "arithnet-stu')
    assert (await tab.join("Sam"))[0] == 409
    cli("students", "--admit", "Sam")
    assert ((await tab.join("Sam"))[0], StudentRegistry().find("Sam").name) == (200, "Sam")


async def test_a_new_code_must_be_typed_but_the_name_is_still_ones_own(classroom):
    tab = await classroom.tab("Sam")
    await classroom.start(code="other")
    tab.url = classroom.url
    await gains_nothing(classroom, tab)
    assert (await (await classroom.tab()).join("Sam", "other"))[0] == 409
    assert (await tab.join("Sam", "other"))[0] == 200


async def test_a_full_class_refuses_politely(classroom):
    await classroom.start(max_students=2)
    first, _ = await classroom.tab("A"), await classroom.tab("B")
    status, page = await (await classroom.tab()).join("C")
    assert status == 503
    assert "Sorry, the class is full" in page
    assert (await first.join("A"))[0] == (await first.join("A, spelt better"))[0] == 200


@pytest.mark.parametrize(
    ("asked", "size"),
    [
        ({"width": "100", "height": 30}, (100, 30)),
        ({"width": 10**9, "height": -1}, (320, 1)),
        ({"width": float("inf"), "height": 1}, (80, 24)),
        ({"width": [], "height": "x"}, (80, 24)),
    ],
)
def test_a_screen_is_of_a_sensible_size(asked, size):
    assert screen_size(asked) == size


def test_the_address_for_students_is_that_of_a_real_network(monkeypatch):
    networks = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "169.254.1.1"}
    networks |= {"wlan0": "192.0.2.7", "unplugged": "192.0.2.8"}
    found = {k: [SimpleNamespace(family=socket.AF_INET, address=v)] for k, v in networks.items()}
    stats = {name: SimpleNamespace(isup=name != "unplugged") for name in networks}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: found)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: stats)
    assert addresses.urls(["0.0.0.0"], 80) == ["http://192.0.2.7:80", "http://172.17.0.1:80"]
    assert addresses.urls(["::1"], 80) == ["http://[::1]:80"]
    assert not addresses.is_local_only(["0.0.0.0"])


async def test_what_stops_a_server_from_starting_is_said(classroom, cli, monkeypatch):
    async def refusal(*options):
        monkeypatch.setattr("arithnet.serve.server.stop_on_signals", asyncio.Event)
        result = await asyncio.to_thread(cli, "serve", *options)
        assert (result.code, result.out) == (2, "")
        return result.err

    Path("file").touch()
    assert "being served already" in await refusal("--port", 0)
    assert "is in use" in await refusal("--class", "b", "--port", classroom.url.split(":")[-1])
    assert "not an address" in await refusal("--class", "b", "--host", "x" * 300)
    assert "--host is empty" in await refusal("--host", "")
    assert "needs letters" in await refusal("--code", " - ")
    assert "Cannot make the folder" in await refusal("--class", "file")
    assert "There is no lesson" in await refusal("--lesson", "99")
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    assert 'pip install "arithnet[serve]"' in await refusal()
