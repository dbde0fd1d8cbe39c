import csv
import json
import os
import re
import secrets
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import platformdirs
import pytest
from helpers import make_domain
from msgspec.structs import replace
from playwright.sync_api import sync_playwright
from rejoinder.cli import main
from rejoinder.kb.domain import load_domain
from rejoinder.kb.errors import InputError
from rejoinder.training import load
from rejoinder.training.comparison import compare
from rejoinder.training.evaluation.evaluator import Evaluator
from rejoinder.training.experiments.benchmarks import benchmarks
from rejoinder.training.reports.assessment import Assessment
from rejoinder.training.reports.summary import Summary, over_seeds
from serving import free_port

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MARKUP = "<img src=x onerror=alert(1)>"
DQN = "dqn:updates=40,copies=32,slot_width=8,context_width=8"
SMALL = {"noise": (0, 0.4), "dialogues": 200, "effort": 0.02, "workers": 1}


def rows(path):
    with path.open(newline="") as file:
        return [{k: v for k, v in row.items() if k != "cpu_seconds"} for row in csv.DictReader(file)]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    table = [{"name": f"{MARKUP} {n}", "colour": f"shade {n % 3}", "size": f"size {n % 4}"} for n in range(9)]
    return make_domain(
        tmp_path_factory.mktemp("shop"), table, {"name": {}, "colour": {}, "size": {}}, name=MARKUP
    )


@pytest.fixture(scope="module")
def compared(shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    compare(shop, folder, policies=["rule", DQN], seeds=2, **SMALL)
    return folder


def test_students_interval_by_hand():
    assert over_seeds([1, 2, 3, 4, 5]) == pytest.approx(
        (3, 3 - 2.7764 * 0.5**0.5, 3 + 2.7764 * 0.5**0.5), 1e-4
    )


def test_each_seeds_figures_are_its_runs_and_differences_pair_them(compared):
    turns = {
        (r["policy"], r["seed"]): float(r["turns"])
        for r in rows(compared / "results.csv")
        if r["noise"] == "0.4"
    }
    (run,) = compared.glob("runs/dqn-*-1")
    assert load(run).evaluate(200, noise=0.4, seed=1).turns == turns[DQN, "1"]
    (line,) = [r for r in rows(compared / "differences.csv") if (r["noise"], r["figure"]) == ("0.4", "turns")]
    expected = over_seeds([turns[DQN, seed] - turns["rule", seed] for seed in "01"])
    assert (line["policy"], line["minus"]) == (DQN, "rule")
    assert [float(line[name]) for name in ("mean", "low", "high")] == list(expected)


def test_a_comparison_that_was_cut_off_carries_on_to_the_same_figures(shop, compared, tmp_path, capsys):
    def interrupt(progress):
        if progress.stage.startswith("3 of 4"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(shop, tmp_path, policies=["rule", DQN], seeds=2, report=interrupt, **SMALL)
    flags = f"--policies rule {DQN} --seeds 2 --noise 0 0.4 --dialogues 200 --effort 0.02"
    assert main(["compare", str(shop.path.parent), "--out", str(tmp_path), *flags.split()]) == 0
    assert "Training 1 run(s); 3 are done already" in capsys.readouterr().err
    assert rows(tmp_path / "results.csv") == rows(compared / "results.csv")
    assert (tmp_path / "report.html").read_bytes() == (compared / "report.html").read_bytes()


def test_what_would_not_compare_is_refused(shop, bistro, compared):
    for domain, out, options, cause in [
        (shop, compared, SMALL | {"effort": 0.5}, "differs in its effort"),
        (bistro, compared, SMALL, "differs in its domain"),
        (shop, shop.path.parent, {}, "is not a comparison"),
        (shop, compared, {"noise": [2]}, "noise is a chance"),
        (shop, compared, {"seeds": 0}, "from 1 to"),
        ("movies-v1", compared, {"noise": [0.1]}, "fixes the noise"),
        (shop, compared, SMALL | {"seeds": 3, "ray": f"127.0.0.1:{free_port()}"}, "no Ray cluster answers"),
    ]:
        with pytest.raises(InputError, match=cause):
            compare(domain, out, policies=["rule"], **options)


def test_a_change_to_a_databases_rows_is_refused(tmp_path):
    def change(statement):
        with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
            database.execute(statement)

    change("CREATE TABLE things AS SELECT 'cup' AS name, 'red' AS colour UNION SELECT 'jug', 'blue'")
    assert main(["init", str(tmp_path / "shop"), f"--table=sqlite:///{tmp_path}/shop.db"]) == 0
    before, options = load_domain(tmp_path / "shop"), SMALL | {"policies": ["rule"], "seeds": 1}
    change("UPDATE things SET colour = 'green' WHERE name = 'cup'")
    with pytest.raises(InputError, match="rows have changed"):  # as a worker finds in mid-comparison
        compare(before, tmp_path / "out", **options)
    with pytest.raises(InputError, match="differs in its rows"):
        compare(tmp_path / "shop", tmp_path / "out", **options)
    assert compare(tmp_path / "shop", tmp_path / "anew", **options).assessments


@pytest.mark.parametrize(
    ("rewards", "leader"), [([9, 9.1, 9.2], "dqn"), ([9, 4, 8], None), ([1, 2, 1], "rule")]
)
def test_a_policy_leads_only_if_chance_does_not_explain_it(rewards, leader):
    def assessed(policy, rewards):
        found = (SimpleNamespace(reward=reward, dialogues=10) for reward in rewards)
        return [Assessment(policy, seed, [], [(0.3, one)], []) for seed, one in enumerate(found)]

    assert Summary(assessed("rule", [5, 5, 5]) + assessed("dqn", rewards)).leader(0.3) == leader


def test_the_report_stands_alone_in_a_browser_and_keeps_the_tables_text_as_text(compared):
    with sync_playwright() as playwright:
        page, fetched = playwright.chromium.launch(executable_path=CHROMIUM).new_page(), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto((compared / "report.html").as_uri())
        assert fetched == [page.url]
        assert page.inner_text("h1") == MARKUP and MARKUP in page.inner_text("details[open]")
        assert not page.locator("img, script").count()
        assert re.search("(has the highest reward|clearly ahead) at a noise of 0", page.inner_text("header"))
        assert page.locator("#noise polygon").count() == 4 and page.locator("#learning polygon").count() == 2
        assert page.locator("#learning polyline").first.bounding_box()["width"] > 50
        assert page.locator("#differences tbody tr").count() == 2 and page.locator("#failures .bar").count()


@pytest.mark.parametrize("name", benchmarks())
def test_a_benchmark_behaves_as_it_did_when_it_got_its_name(name):
    benchmark = benchmarks()[name]
    assert benchmark.behaviour(benchmark.users()) == benchmark.fingerprint


def test_the_fingerprint_notices_a_change_to_the_users_or_the_rewards(bistro):
    benchmark = replace(benchmarks()["restaurants-v1"], noise=())
    usual = benchmark.simulator
    changed = [
        replace(usual, turn_reward=-1.1),
        replace(usual, traits=replace(usual.traits, browsing=(0, 0.25))),
    ]
    assert len({benchmark.behaviour(Evaluator(bistro, settings)) for settings in (usual, *changed)}) == 3


@pytest.fixture
def cluster():
    """The environment for joining two real Ray nodes on loopback, and their address."""
    with tempfile.TemporaryDirectory() as home:  # pytest's folders are too long for Ray's socket paths
        # Without this file, Ray asks the cloud providers' metadata addresses where it runs.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "NUMBA_CACHE_DIR": os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("rejoinder"),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # which keeps it to loopback, on Linux too
        }
        Path(home, ".ray").mkdir()
        Path(home, ".ray", "auth_token").write_text(secrets.token_hex())
        command = [sys.executable, Path(__file__).with_name("two_nodes.py")]
        with subprocess.Popen(command, env=environment, stdin=PIPE, stdout=PIPE, text=True) as nodes:
            yield environment, nodes.stdout.readline().strip()


@pytest.mark.ray
def test_two_ray_nodes_share_the_trials_and_give_the_local_figures(shop, compared, cluster, tmp_path):
    environment, address = cluster
    flags = f"--policies rule --seeds 2 --noise 0 0.4 --dialogues 200 --effort 0.02 --ray {address}".split()
    command = [sys.executable, "-m", "rejoinder.cli", "compare", shop.path.parent, "--out", tmp_path, *flags]
    subprocess.run(command, env=environment, check=True, timeout=300)
    assert rows(tmp_path / "results.csv") == [
        r for r in rows(compared / "results.csv") if r["policy"] == "rule"
    ]
    assert len({json.loads(path.read_text())["worker"] for path in tmp_path.glob("trials/*")}) == 2
    assert load(tmp_path / "runs" / "rule-1").manifest.seed == 1
