import csv
import json
import re
import shutil
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from helpers import act, inform
from rejoinder.cli import main
from rejoinder.server.study import load_study
from rejoinder.server.study.statistics import Sample, difference, estimate, holm
from serving import HTTP, TOKEN, Server
from studies import ANSWERS, copy_of


@pytest.fixture
def study(made_study, tmp_path):
    return copy_of(made_study, tmp_path, participants=3)


@pytest.fixture
def site(study, tmp_path, request):
    flags = (
        [f"--database={request.getfixturevalue('postgres').new_database()}"]
        if hasattr(request, "param")
        else []
    )
    server = Server(study, tmp_path, "--no-rate-limit", *flags, command="study serve")
    server.flags = flags
    yield server
    server.close()


class Worker:
    def __init__(self, site, name, client="browser"):
        self.site, self.query = site, f"?participant={name}"
        self.status = self.post("consent", client=client).status_code

    def post(self, path, **form):
        return HTTP.post(f"{self.site.url}/{path}{self.query}", data=form)

    def page(self):
        return self.site.get(f"/{self.query}").text

    def chat(self):
        return self.site.user(re.search(r'data-conversation="(\w+)"', self.page())[1])

    def finish(self, people=2, **answers):
        for trial in (1, 2):
            self.chat().book("Lotus", people, inform("cuisine", "Thai"))
            self.post("answers", trial=trial, **ANSWERS | answers)
        return re.search(r'class="code">(\w+)', self.page())[1]


def report(study, capsys, *flags):
    capsys.readouterr()
    assert main(["study", "report", str(study), "--json", *flags]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("site", ["postgresql"], indirect=True)
def test_a_code_takes_the_task_and_answers_count_once(site, study, capsys):
    ann = Worker(site, "ann")
    ann.post("answers", trial=1, **ANSWERS)
    ann.chat().book("Nonna")  # nothing to do with the card
    ann.post("answers", trial=1, **ANSWERS)
    assert "Chat 1 of 2" in ann.page() and "Not yet" in site.get(f"/{ann.query}&questions").text
    ann.chat().say(inform("cuisine", "Thai"))
    assert ann.post("answers", trial=1, **ANSWERS | {"rating": 9}).status_code == 400
    first = ann.chat()
    for rating in (4, 1):
        ann.post("answers", trial=1, **ANSWERS | {"rating": rating})
    first.book()  # too late to count
    assert "Chat 2 of 2" in ann.page() and ann.chat().history == []
    assert [(one["outcome"], one["rating"]) for one in report(study, capsys, *site.flags)["trials"]] == [
        ("wrong_row", 4)
    ]
    with site.socket("made-up") as socket:
        assert json.loads(socket.recv())["code"] == "gone"


def test_a_study_is_balanced_fills_up_and_pays_the_right_people(site, study, tmp_path, capsys):
    names = ["worker-ann", "worker-bob", "worker-cyd"]
    ann, bob, cyd = (Worker(site, name) for name in names)
    assert Worker(site, "late").status == 409 and site.get("/?participant=late").status_code == 409
    assert site.get("/?participant={{%PID%}}").status_code == 400
    cyd.chat().say(inform("cuisine", "Thai"))
    site.kill(), site.start()
    codes = [ann.finish(comment="<b>Bye</b>, PID_WORKER-ANN"), bob.finish(people=3, rating=2)]
    site.database = f"sqlite:///{study}/study.db"
    dealt = site.sql(
        "SELECT participant, trials.number, trials.run, runs.name FROM trials JOIN turns "
        "USING (conversation) JOIN runs ON runs.id = turns.run WHERE turns.number = 1"
    )
    assert (
        all(assigned == served for *_, assigned, served in dealt)
        and len({(p, r) for p, _, r, _ in dealt}) == 5
    )
    assert sorted(Counter(run for _, number, run, _ in dealt if number == 1).values()) == [1, 2]

    site.sql("UPDATE conversations SET updated_at = '2020-01-01 00:00:00.000000'")
    Worker(site, "robot", client="").finish()
    found = report(study, capsys)
    assert (found["scripted"], found["left_out"]["scripted"]) == (False, 1)
    assert found["participants"] == {"finished": 2, "under way": 0, "dropped out": 1}
    outcomes = ["right_booking"] * 2 + ["wrong_detail"] * 2 + ["user_left"]
    assert [trial["outcome"] for trial in found["trials"]] == outcomes
    assert [trial["flags"] for trial in found["trials"]] == [["too fast"]] * 4 + [[]]
    assert all(run["measures"]["rating"]["interval"][1] <= 5 for run in found["runs"].values())
    assert len(report(study, capsys, "--without-flagged")["trials"]) == 1

    assert site.get("/report").status_code == 401
    page = site.get("/report", params={"token": TOKEN}).text
    assert "&lt;b&gt;Bye&lt;/b&gt;, PID_[id]" in page and "worker-" not in (page + json.dumps(found)).lower()
    main(["study", "export", str(study), str(tmp_path / "pay.csv")])
    rows = list(csv.DictReader((tmp_path / "pay.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["worker"], row["status"], row["pay"], row["code"]) for row in rows[:3]] == [
        (names[0], "finished", "check", codes[0]),
        (names[1], "finished", "check", codes[1]),
        (names[2], "dropped out", "no", ""),
    ]
    assert (
        Worker(site, "late").status == 303 and cyd.finish() not in codes
    )  # past the quota, as she had begun


def test_the_report_keeps_the_business_s_number_and_nothing_of_the_participant(site, study, capsys):
    ann = Worker(site, "ann")
    chat = ann.chat()
    chat.say(act("human"))
    assert "reach you" not in chat.say(act("affirm"))["text"]
    chat.send(text="zuleika, behind the old mill")
    chat.send(text="or ring 020 7946 0321")
    ann.finish()
    found = report(study, capsys)
    said = json.dumps(found["trials"][0]["transcript"])
    assert "555-0100" in said and "zuleika" not in said and "7946" not in said
    main(["study", "report", str(study)])
    assert "too few participants" in capsys.readouterr().out


def test_a_platform_may_refill_a_returned_place(made_study, tmp_path):
    study = copy_of(made_study, tmp_path, participants=1, submission_parameter="session")
    with closing(Server(study, tmp_path, command="study serve")) as site:
        main(["study", "export", str(study), str(tmp_path / "pay.csv")])
        assert (tmp_path / "pay.csv").read_text("utf-8-sig").startswith("worker,submission,")
        assert [Worker(site, name).status for name in ("ann&session=a", "bob&session=")] == [303, 303]


def test_what_cannot_be_a_study_is_refused(study, shop, run_folder, server, tmp_path, capsys):
    server.user()
    twin = shutil.copytree(run_folder, tmp_path / "twin")
    (study / "study.yaml").write_text("participants: 3\ndialogues: 2\n")
    for arguments, cause in (
        (["create", tmp_path / "new", shop], "two or more"),
        (["create", tmp_path / "new", shop, twin], "differ in their rows"),
        (["create", study, run_folder, twin], "exists"),
        (["create", tmp_path / "new", run_folder, twin, "--return-url=javascript:x"], "not a URL"),
        (["report", study], "serve the study first"),
        (["serve", study, "--port=0", "--database", server.database], "a database of its own"),
    ):
        assert main(["study", *map(str, arguments)]) == 2 and cause in capsys.readouterr().err
    assert not (tmp_path / "new").exists() and load_study(study).settings.participants == 3


def test_intervals_and_tests_hold_when_participants_repeat():
    draw, covered, false_alarms = np.random.default_rng(0), 0, 0
    participants = np.repeat(np.arange(10), 6)
    for _ in range(150):
        one, other = (
            Sample(draw.normal(size=10)[participants] + draw.normal(0, 0.3, 60), participants) for _ in "ab"
        )
        low, high = estimate(one).interval
        covered, false_alarms = covered + (low < 0 < high), false_alarms + (difference(one, other).p < 0.05)
    assert covered >= 135 and false_alarms <= 14  # taken as independent, about 90 and 60


def test_a_difference_by_hand():
    everyone = np.arange(6)
    found = difference(Sample(np.ones(6), everyone), Sample(np.array([0.0, 0, 0, 0, 1, 1]), everyone))
    assert (found.mean, found.p) == pytest.approx((2 / 3, 2 / 2**4))  # McNemar's exact test
    assert found.more_dialogues == 12  # 12 * (2.8 ** 2 / 4 - 1)
    assert estimate(Sample(np.ones(6), everyone), is_share=True).interval[0] < 0.6
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
