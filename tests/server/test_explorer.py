"""The explorer, in a real browser."""

import pytest
import servers
from conftest import program
from playwright.sync_api import expect, sync_playwright

from framekg.server.pages import link

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def url(small):
    with servers.served(small.path) as (address, _):
        yield address


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a dialog or a request to another host."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on(
        "console",
        lambda message: "Content Security Policy" in message.text and faults.append(message.text),
    )
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def test_search_as_you_type_by_keyboard_alone(page, url):
    page.goto(url)
    page.keyboard.press("/")
    page.keyboard.type("kil")
    expect(page.get_by_role("option")).to_have_text(["Killingframe", "killverb"])
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(page).to_have_url(url + "/verb/kill")


def test_a_verbs_page_and_its_drawing(page, url):
    page.goto(url + "/verb/cut")
    expect(page.locator(".role-row", has_text="Instrument").first).to_contain_text(
        "In pictures and videos"
    )
    expect(
        page.locator(
            "blockquote", has_text="The cook cut the bread with a knife. story.txt:3"
        ).first
    ).to_be_visible()
    expect(page.get_by_role("link", name="Cutting in FrameNet")).to_have_attribute(
        "href", "https://framenet2.icsi.berkeley.edu/fnReports/data/frame/Cutting.xml"
    )
    page.locator(".drawing").get_by_text("bread", exact=True).first.click()
    expect(page).to_have_url(url + "/noun/bread")


def test_predicted_frames_look_different(page, url):
    for verb, border in (("download", "dashed"), ("kill", "solid")):
        page.goto(f"{url}/verb/{verb}")
        expect(page.locator(".frames a").first).to_have_css("border-top-style", border)


def test_two_verbs_side_by_side(page, url):
    page.goto(url + "/compare")
    page.get_by_label("First verb").fill("bought")
    page.get_by_label("Second verb").fill("sell")
    page.get_by_label("Match roles by").select_option("element")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("table").first).to_contain_text("Goods")


def test_the_editor_runs_links_downloads_and_shows_errors(page, url):
    page.goto(url + "/query")
    page.get_by_role("link", name="frame-verbs").click()
    expect(page.locator("#results").get_by_role("link", name="verb:kill")).to_have_attribute(
        "href", "/verb/kill"
    )
    editor = page.get_by_role("textbox", name="Query")
    editor.fill('SELECT ?x { BIND ("=<b>1</b>" AS ?x) }')
    editor.press("Control+Enter")
    expect(page.locator("#results td")).to_have_text("=<b>1</b>")
    page.reload()  # the query is in the address
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.path().read_bytes() == b'"x"\r\n"\'=<b>1</b>"\r\n'
    for query, place, text in (
        ("SELECT ?x {\n ?x }", "#error", "line 2"),
        ("SELECT * { ?x a fkg:No }", "#results", "Nothing matches"),
        ("DESCRIBE verb:kill", "#results", "fkg:count 22"),
    ):
        editor.fill(query)
        page.get_by_role("button", name="Run").click()
        expect(page.locator(place)).to_contain_text(text)


def test_every_view_fits_a_phone_and_says_when_it_is_empty(page, url, small):
    cluster = small.noun("deer").clusters[0][0].id
    page.set_viewport_size({"width": 360, "height": 700})
    views = {
        "/": "Start with a verb",
        "/verb/cut": "Instrument",
        "/noun/knife": "Verbs that select it",
        f"/cluster/{cluster}": "Victim",
        f"/association/kill-combined-{cluster}": "Victim",
        "/frame/killing": "Inherits from Transitive_action",
        "/frame/Cause_change_of_position_on_a_scale": "Nothing in this graph",
        "/compare?a=buy&b=sell": "What they share",
        "/compare?a=buy&b=xqzt": "has no verb 'xqzt'",
        "/communities": "Typical roles",
        "/query?name=verb-frame": "rows",
        "/search?q=kni": "knife",
        "/search?q=knyfe": "Did you mean: knife",
    }
    for view, text in views.items():
        page.goto(url + view)
        expect(page.locator("main")).to_contain_text(text)
        assert page.locator("html").evaluate("root => root.scrollWidth") <= 360, view


def test_labels_are_only_ever_text(page, odd):
    word = "<img src=x onerror=alert(1)>"
    with servers.served(odd.path) as (address, _):
        page.goto(address + link("verb", word))
        expect(page.locator("h1")).to_contain_text(word)
        page.get_by_role("combobox").fill("<img")
        expect(page.get_by_role("option").first).to_contain_text(word)
        assert page.locator("img").count() == 0
