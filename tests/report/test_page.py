import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from spacy_cdcr import render
from spacy_cdcr.report import page as report

HOSTILE = '</script><img src=x onerror="window.hit=1"><!--'
FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"


@pytest.fixture(scope="module")
def hostile_events(resolver, make_docs, articles):
    text = f"🔥🔥 {HOSTILE} Police evacuated 40 homes near the Brackwell warehouse in Leeds."
    docs = make_docs(
        [*articles, {"id": HOSTILE, "title": HOSTILE, "source": HOSTILE, "text": text}]
    )
    docs[-1]._.cdcr.url = "javascript:window.hit=1"
    return resolver.resolve(docs)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS.split())


@pytest.fixture
def opened(browser, tmp_path):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request", lambda request: request.url.endswith("report.html") or faults.append(request)
    )

    def open_report(events):
        report.write_report(tmp_path / "report.html", events, 13)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


def test_search_filters_and_timeline(opened, events):
    page = opened(events)
    page.fill("[name=text]", "PASSENGERS")
    expect(page.locator("#events li")).to_have_count(len(events.filter(text="passengers")))
    expect(page.locator("#events")).to_contain_text("stranded")
    expect(page.locator("#events")).not_to_contain_text("Leeds")
    page.click("[type=reset]")
    expect(page.locator("#count")).to_contain_text(f"{len(events)} events")
    page.fill("[name=place]", "arizona")
    expect(page.locator("#events li")).to_have_count(len(events.filter(place="Arizona")))
    page.fill("[name=place]", "")
    page.locator("#timeline button:enabled").first.click()
    since, until = (page.input_value(f"[name={name}]") for name in ("since", "until"))
    expect(page.locator("#events li")).to_have_count(len(events.filter(since=since, until=until)))


def test_an_action_in_an_article_leads_to_the_other_reports(opened, events):
    page = opened(events)
    page.fill("[name=text]", "Brackwell furniture")
    page.locator("#events a").first.click()
    page.locator("#detail h3 a", has_text="Two hurt").click()
    page.locator("#detail .text a", has_text="evacuated").click()
    expect(page.locator("#detail mark")).to_have_text(["evacuated"] * 3)


def test_hostile_text_stays_text(opened, hostile_events):
    page = opened(hostile_events)
    page.select_option("[name=source]", HOSTILE)
    page.locator("#events a", has_text="evacuated").click()
    page.locator("#detail h3 a", has_text="onerror").click()
    expect(page.locator("#detail h2")).to_have_text(HOSTILE)
    expect(page.locator("#detail mark")).to_have_text("evacuated")
    assert page.locator("img, a[href^=javascript]").count() == 0 and not page.evaluate("window.hit")


def test_says_what_it_leaves_out(opened, events, monkeypatch):
    for name, value in (("MOST_EVENTS", 5), ("MOST_MENTIONS", 2), ("MOST_CHARACTERS", 0)):
        monkeypatch.setattr(report, name, value)
    page = opened(events)
    for words in (f"{len(events) - 5} least reported events", "large events", "the full text"):
        expect(page.locator("#omitted")).to_contain_text(words)
    expect(page.locator("#detail mark").first).to_have_text(events[0].mentions[0].text)


def test_a_narrow_screen_shows_one_pane(opened, events):
    page = opened(events)
    page.set_viewport_size({"width": 380, "height": 700})
    page.locator("#events a").first.click()
    expect(page.locator("#events")).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.click(".back")
    expect(page.locator("#events")).to_be_visible()


def test_an_empty_report(opened):
    expect(opened([]).locator("#count")).to_have_text("No event matches.")


def test_notebook_displays_escape_text(nlp, hostile_events):
    html = hostile_events.filter(text="onerror")._repr_html_()
    assert "&lt;img" in html and "<img" not in html
    doc = nlp("Police arrested <b>two men</b> in Leeds.")
    assert "ACTION" in render(doc, jupyter=False) and "<b>" not in render(doc, jupyter=False)
    assert ">location</textPath>" in render(doc, "links", jupyter=False)
