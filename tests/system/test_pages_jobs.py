"""Submitting, watching and cancelling jobs in the pages."""

import os
import shlex
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys

from program import CHECKOUT, run
from samples import POSTSCRIPT, write_files
from server import Server
from slurm import running_slurm
from test_serve_jobs import gate  # noqa: F401


@pytest.fixture
def options(sources, gate):  # noqa: F811
    write_files(sources, {"slow.ps": POSTSCRIPT, "lee/mail/a.txt": "first"})
    return "--sources", sources, "--job", gate.with_name("job.toml")


def open_jobs(browser, server):
    browser.driver.get(server.url.replace("/?", "/jobs?"))
    browser.find(".sources button", "slow.ps")


def submit(browser, path, custodian=""):
    for name, text in ("path", path), ("custodian", custodian):
        browser.find(f"[name={name}]").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text)
    browser.press(Keys.ENTER)


def cancel(browser):
    browser.find(".job .ranks", "slow.ps")
    browser.find(".job button", "Cancel").click()
    assert "discard" in browser.answer(True)
    browser.find(".job .badge", "cancelled")


def test_a_job_is_submitted_and_watched(browser, index, options, gate):  # noqa: F811
    with Server(index, *options) as server:
        open_jobs(browser, server)
        submit(browser, "slow.ps")
        browser.find(".job .ranks", "slow.ps")
        browser.check()
        browser.find("nav a", "Overview").click()
        browser.find("h1", "Overview")
        browser.find(".ranks", "slow.ps")
        gate.touch()
        browser.find(".totals", "Postscript")
        browser.until(lambda: not browser.all(".ranks"))


def test_a_folder_is_chosen_and_another_custodian_needs_a_yes(browser, index, options):
    with Server(index, *options) as server:
        open_jobs(browser, server)
        browser.find(".sources button", "lee").click()
        browser.find(".sources button", "mail").click()
        browser.find("[name=custodian]").send_keys("Ann", Keys.ENTER)
        browser.find(".job", "Index lee/mail")
        browser.find(".job .result", "Read 1 file. The index then held 1 item")
        for is_yes in False, True:
            submit(browser, "lee", "Bob")
            assert "custodian Ann" in browser.answer(is_yes)
        browser.until(lambda: len(browser.all(".job .result")) == 2)
        assert server.get("/jobs")["total"] == 2 and server.total("custodian:Bob") == 1


def test_a_running_job_is_cancelled_after_a_question(browser, index, options):
    with Server(index, *options) as server:
        server.submit(kind="index", paths=["slow.ps"])
        open_jobs(browser, server)
        cancel(browser)
        browser.find("nav a", "Overview").click()
        browser.find("main", "its work was discarded")


def test_a_killed_job_says_so_and_the_overview_warns_at_once(browser, index, sources, options):
    index.build(sources / "lee")
    with Server(index, *options) as server:
        browser.driver.get(server.url.replace("/?", "/overview?"))
        browser.find(".figures")
        server.wait_for_job(server.submit(kind="index", paths=["slow.ps"]), lambda job: job["nodes"])
        # The job has a session of its own.
        subprocess.run(["pkill", "-KILL", "--session", *server.children()], check=True)
        warning = browser.find("main .notice", "not wholly indexed").text
        assert server.get("/overview")["warnings"] == [warning]
        assert warning in run("report", index.folder).stderr
        browser.find("nav a", "Jobs").click()
        browser.find(".job .notice", "it was killed before it had finished")


def test_a_double_click_submits_one_job_and_a_lost_server_is_shown(browser, index, options):
    with Server(index, *options) as server:
        open_jobs(browser, server)
        browser.find("[name=path]").send_keys("slow.ps")
        webdriver.ActionChains(browser.driver).double_click(browser.find(".job-form button")).perform()
        browser.find(".job .ranks", "slow.ps")
        assert server.get("/jobs")["total"] == 1
        server.popen.kill()
        browser.find(".outage", "does not answer")
        assert not any(each.is_displayed() for each in browser.all(".progress"))


def test_under_slurm_a_job_is_cancelled_and_another_runs(browser, index, options, tmp_path):
    with running_slurm() as slurm:
        # Slurm has a network of its own, which the browser cannot reach, so only its commands go there.
        commands = write_files(tmp_path / "bin", {
            name: f'#!/bin/sh\nexec {shlex.join([*map(str, slurm.launcher), shutil.which(name)])} "$@"\n'
            for name in ("sbatch", "squeue", "scancel")})
        for command in commands.iterdir():
            command.chmod(0o755)
        with Server(index, *options, "--sbatch", CHECKOUT / "slurm/index.sbatch",
                    env=slurm.env | {"PATH": f"{commands}:{os.environ['PATH']}"}) as server:
            open_jobs(browser, server)
            submit(browser, "slow.ps")
            cancel(browser)
            submit(browser, "lee")
            browser.find(".job .result", "Read 1 file")
            browser.find(".job .facts", "Slurm job 2")
            assert [hit["name"] for hit in server.hits("*")] == ["a.txt"]
