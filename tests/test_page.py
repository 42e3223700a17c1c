"""The server's page, in headless Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.serving import serving
from tests.support import FORMAT_1_PACK, pipeline

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="needs Chromium and chromedriver")


@pytest.fixture(scope="module")
def server():
    with serving("--fast", "--lang", "sv", "--model", FORMAT_1_PACK) as process:
        yield process


@pytest.fixture
def page(server, tmp_path):
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    flags = [
        "headless",
        "disable-dev-shm-usage",
        "no-proxy-server",
        "disable-background-networking",
    ]
    # Chromium will not start as root with its sandbox.
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_experimental_option("prefs", {"download.default_directory": str(tmp_path)})
    options.add_experimental_option(
        "mobileEmulation", {"deviceMetrics": {"width": 360, "height": 740}}
    )
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as browser:
        browser.get(server.address)
        find(browser, "option")
        yield browser
        assert [
            entry for entry in browser.get_log("browser") if "400" not in entry["message"]
        ] == []


def wait(page, condition):
    return WebDriverWait(page, 60, 0.05).until(lambda _: condition())


def find(page, selector):
    return wait(page, lambda: page.find_elements("css selector", selector))


def texts(page, selector):
    return [element.get_attribute("textContent") for element in find(page, selector)]


def tab_to(page, selector):
    for _ in range(20):
        if page.switch_to.active_element == find(page, selector)[0]:
            return page.switch_to.active_element
        ActionChains(page).send_keys(Keys.TAB).perform()
    raise AssertionError(f"the keyboard does not reach {selector}")


def test_by_keyboard_on_a_narrow_screen_through_a_swap(page):
    Select(find(page, "#model")[0]).select_by_visible_text(FORMAT_1_PACK.name)
    tab_to(page, "#text").send_keys("The dog arrived of the cats.")
    tab_to(page, "#parse").send_keys(Keys.ENTER)
    assert texts(page, "tbody td:nth-child(7)") == list("2306623")
    tab_to(page, ".moves summary").send_keys(Keys.ENTER)
    wait(page, lambda: texts(page, ".move")[0].startswith("SHIFT (1 of"))
    button, moves = tab_to(page, ".next"), []
    while not (move := texts(page, ".move")[0]).startswith("None"):
        moves.append(move.split()[0])
        button.send_keys(Keys.SPACE)
    assert "SWAP" in moves and not page.find_elements("css selector", ".unbuilt")
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360


def test_an_upload_stays_text_and_can_be_downloaded(page, server, tmp_path):
    text = "Se <script>alert(1)</script> och ]]> och &amp; <img src=x> här"
    (tmp_path / "upload.txt").write_text(text, "utf-16")
    find(page, "#file")[0].send_keys(str(tmp_path / "upload.txt"))
    expected = pipeline(confidence=True)(text)
    forms = [form for sentence in expected for form in sentence.forms]
    assert texts(page, "h2") == [sentence.text for sentence in expected]
    assert texts(page, "tbody td:nth-child(2)") == texts(page, ".word text:first-of-type") == forms
    assert not page.find_elements("css selector", "main script, main img")
    find(page, "#download")[0].click()
    wait(page, (tmp_path / "parsed.conllu").exists)
    assert (tmp_path / "parsed.conllu").read_text("utf-8") == expected.to_conllu()
    loaded = page.execute_script("return performance.getEntriesByType('resource').map(r => r.name)")
    assert loaded and all(name.startswith(server.address) for name in loaded)


def test_a_bad_file_is_explained(page, tmp_path):
    (tmp_path / "paper").write_bytes(b"%PDF-1.7")
    find(page, "#file")[0].send_keys(str(tmp_path / "paper"))
    assert "PDF" in texts(page, "#status.error")[0]
