"""The HTML report in a real browser."""

import os
import re

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from harness.support import entitykit, misbehaving, program

pytestmark = pytest.mark.slow

QUIET = ("disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "no-first-run")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    entitykit(
        "check",
        "--case",
        "identity/parse-*",
        "--case",
        "identity/stamp",
        "--build=b7",
        "--html",
        path,
        *misbehaving("hostile-text"),
    )
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in ("headless", "disable-gpu", *QUIET, *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as browser:
        yield browser, path.as_uri()


@pytest.fixture
def browser(page):
    browser, address = page
    browser.get("about:blank")
    browser.get(address)
    return browser


def shown(browser, selector):
    return [each.text for each in browser.find_elements(By.CSS_SELECTOR, selector) if each.is_displayed()]


def test_expected_stands_beside_actual_and_stays_text(browser):
    expected, actual = browser.find_elements(By.CSS_SELECTOR, ".cause .difference pre")
    assert '"rev": 10' in expected.text and "<script>" in actual.text
    assert expected.location["y"] == actual.location["y"] and expected.location["x"] < actual.location["x"]
    assert browser.title.endswith("does not conform")
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_the_filter(browser):
    requirements = ".requirement > summary code"
    assert shown(browser, requirements) == ["ID-REV-LIMIT", "ID-REF-PARSE", "ID-REF-STAMP"]
    browser.find_element(By.NAME, "words").send_keys("stamp/signed")
    assert shown(browser, requirements) == ["ID-REF-STAMP"]
    browser.find_element(By.CSS_SELECTOR, "input[value=passed]").click()
    assert shown(browser, "#nothing") == ["Nothing matches."]
    browser.find_element(By.NAME, "words").send_keys("\b" * 20)
    assert shown(browser, requirements) == ["ID-REF-PARSE"]


def test_a_filter_has_an_address_and_survives_a_link_and_back(browser):
    requirements = ".requirement > summary code"
    browser.find_element(By.NAME, "words").send_keys("signed stamp/")
    assert shown(browser, requirements) == ["ID-REF-STAMP"]
    filtered = browser.current_url
    browser.find_element(By.LINK_TEXT, "identity").click()
    assert shown(browser, requirements) == ["ID-REF-STAMP"] and "#identity?" in browser.current_url
    browser.get(filtered.partition("#")[0] + "#ID-REF-PARSE")
    WebDriverWait(browser, 5).until(lambda _: browser.find_element(By.ID, "ID-REF-PARSE").get_attribute("open"))
    browser.back()
    WebDriverWait(browser, 5).until(lambda _: shown(browser, requirements) == ["ID-REF-STAMP"])
    browser.get("about:blank")
    browser.get(filtered)
    assert shown(browser, requirements) == ["ID-REF-STAMP"]


def test_a_cause_leads_with_its_fix_and_the_page_says_what_ran(browser):
    assert shown(browser, "#cause-1 dt")[0] == "Fix"
    assert re.search(r"build b7 · \d{4}-\d\d-\d\d ", shown(browser, "h1 + p")[0])


def test_it_fits_a_phone_and_follows_dark_mode(browser):
    metrics = {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    assert browser.find_element(By.CSS_SELECTOR, ".cause .difference pre").size["width"] > 250
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    backgrounds = set()
    for scheme in ("dark", "light"):
        browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        )
        backgrounds.add(browser.find_element(By.TAG_NAME, "body").value_of_css_property("background-color"))
    assert len(backgrounds) == 2
