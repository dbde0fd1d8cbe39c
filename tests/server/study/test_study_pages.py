import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from rejoinder.cli import main
from serving import Server, eventually
from studies import copy_of

WORKER = "5f3a9c0e1b2d4a6c8e0f1a2b"


class Platform(BaseHTTPRequestHandler):
    """A stand-in for Prolific: a page with the study's link, and an address to come back to."""

    def do_GET(self):
        self.server.visits.append((self.path, self.headers.get("Referer")))
        self.send_response(200), self.send_header("Content-Type", "text/html"), self.end_headers()
        link = f"{self.server.study}/?PROLIFIC_PID={WORKER}&STUDY_ID=s1&SESSION_ID=a1"
        self.wfile.write((f'<a href="{link}">Open</a>' if self.path == "/" else "Submitted").encode())

    def log_message(self, *_): ...


@pytest.fixture
def platform():
    with ThreadingHTTPServer(("127.0.0.1", 0), Platform) as host:
        host.visits, host.url = [], f"http://127.0.0.1:{host.server_port}"
        threading.Thread(target=host.serve_forever, args=[0.02]).start()
        yield host
        host.shutdown()


def test_a_participant_goes_from_the_platform_and_back(made_study, platform, visit, tmp_path, capsys):
    names = {"worker_parameter": "PROLIFIC_PID", "submission_parameter": "SESSION_ID"}
    back = platform.url + "/complete?cc={code}"
    study = copy_of(made_study, tmp_path, completion_code="C0DE", return_url=back, **names)
    server, context = Server(study, tmp_path, command="study serve"), visit()
    try:
        platform.study, page = server.url, context.new_page()
        page.goto(platform.url), page.get_by_text("Open").click()
        page.get_by_role("button", name="I agree").click()
        for number in (1, 2):
            expect(page.get_by_role("heading", name=f"Chat {number} of 2", exact=True)).to_be_visible()
            expect(page.locator(".turn")).to_have_count(1)
            assert "C0DE" not in page.content() and not page.get_by_label("New conversation").count()
            page.get_by_text("I have finished").click()
            expect(page.get_by_text("Not yet")).to_be_visible()
            expect(page.get_by_text("You have not asked for: cuisine")).to_be_visible()
            field = page.get_by_label("Your message")
            if number == 2:
                with page.expect_response("**/pasted*"):
                    (
                        field.fill("x"),
                        field.press("Control+a"),
                        field.press("Control+x"),
                        field.press("Control+v"),
                    )
            for turn, text in enumerate(("Thai food for 2 people", "show me all", "the first one", "yes"), 2):
                field.fill(text), field.press("Enter")
                expect(page.locator(".turn")).to_have_count(turn)
                expect(page.get_by_text("Not yet")).to_have_count(0)
                if turn == 3:
                    page.reload()
            page.get_by_text("I have finished").click()
            for label in ("Yes", "Mostly", "Fair"):
                page.get_by_label(label, exact=True).check()
            page.get_by_text("Back to the chat").click(), page.get_by_text("I have finished").click()
            page.get_by_role("button", name="Send my answers").click()
        expect(page.locator(".code")).to_have_text("C0DE")
        expect(page.get_by_text("Submitted")).to_be_visible()
        assert eventually(lambda: ("/complete?cc=C0DE", None) in platform.visits) and context.cookies() == []
    finally:
        server.close()
    main(["study", "report", str(study), "--json"])
    report = json.loads(capsys.readouterr().out)
    assert report["scripted"]  # a driven browser is no person
    assert [(one["success"], one["rating"], "pasted" in one["flags"]) for one in report["trials"]] == [
        (True, 3, False),
        (True, 3, True),
    ]


def test_a_bare_link_resumes_and_a_phone_shows_the_card_with_the_chat(made_study, visit, tmp_path):
    study = copy_of(made_study, tmp_path, participants=2)
    with closing(Server(study, tmp_path, command="study serve")) as server:
        page = visit().new_page()
        page.goto(server.url), page.get_by_role("button", name="I agree").click()
        expect(page.locator(".turn")).to_have_count(1)
        own = page.url
        page.goto(server.url, wait_until="commit")
        expect(page).to_have_url(own)
        for width, height in ((390, 720), (375, 553)):
            page.set_viewport_size({"width": width, "height": height})
            for part in (page.get_by_label("Your card"), page.get_by_label("Your message")):
                expect(part).to_be_in_viewport(ratio=1)
