"""start.py in a new clone, and lesson 1 in a real browser."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from utils.exercises import exercises_of

EXERCISES = len(exercises_of("1"))

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PATIENCE = 120_000  # milliseconds


@pytest.fixture(scope="module")
def start(machine, clone):
    """The command, after one install that was killed half-way and one that finished."""
    command = [sys.executable, clone / "start.py"]
    first = subprocess.Popen(
        [*command, "check"], env=machine.env, stdout=subprocess.DEVNULL, start_new_session=True
    )
    while not any(clone.glob(".venv/lib/*/site-packages/numpy")):
        assert first.poll() is None
        time.sleep(0.05)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    assert machine.run(*command, "check").endswith("\nReady.\n")
    return command


def test_second_start_installs_nothing(machine, start):
    printed = machine.run(*start, "test", "-q", "solutions/01_world_cup_final.ipynb")
    assert "Installing" not in printed and " passed" in printed
    machine.run(*start, "test", "-n0", "-k", "no_such_test", "solutions", status=5)


def test_learner_answers_an_exercise_and_moves_a_slider(machine, start):
    expect.set_options(timeout=PATIENCE)
    whole_notebook = machine.home / "settings/@jupyterlab/notebook-extension"
    whole_notebook.mkdir(parents=True)  # so that cells off the screen are in the page too
    (whole_notebook / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    env = {"PIP_NO_INDEX": "1", "JUPYTERLAB_SETTINGS_DIR": str(whole_notebook.parents[1])}
    with machine.lab(*start, **env) as url, sync_playwright() as playwright:
        assert shutil.which("chromium"), "this test needs chromium on the PATH"
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE)
        page.goto(url)
        expect(page.get_by_role("heading", name="1. The World Cup final")).to_be_visible()
        expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("| Idle")
        page.get_by_role("menubar").get_by_text("Run", exact=True).click()
        page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()
        outputs = page.locator(".jp-OutputArea-output")
        expect(outputs.filter(has_text="Score:")).to_contain_text(f"0 of {EXERCISES} right")
        expect(page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')).to_have_count(0)
        expect(page.locator("mjx-container").first).to_be_attached()
        expect(page.locator("mjx-merror")).to_have_count(0)

        feedback = outputs.filter(has_text="Exercise 1.1:")
        expect(feedback).to_contain_text("not attempted.")
        editor = page.locator(".jp-CodeCell .cm-content").filter(has_text="no_goals =")
        for rate, verdict in (1.4, "not yet."), (2.5, "right."):
            editor.click()
            page.keyboard.press("Control+A")
            page.keyboard.type(f"no_goals = poisson.pmf(0, {rate})")
            page.keyboard.press("Shift+Enter")
            page.locator(".jp-CodeCell .cm-content").filter(has_text='check("1.1"').click()
            page.keyboard.press("Shift+Enter")
            expect(feedback).to_contain_text(f"Exercise 1.1: {verdict}")

        slider = page.locator(".widget-slider").filter(has_text="France goals")
        figure = page.locator(".widget-interact img")
        before = figure.get_attribute("src")
        slider.locator(".noUi-handle").press("ArrowRight")
        expect(slider.locator(".widget-readout")).to_have_text("5")
        expect(figure).not_to_have_attribute("src", before)
        browser.close()
