import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from serving import Server, eventually
from tabs import Tab

HOSTILE = "<img src=x onerror=alert(1)>"
PAGE = """<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<style>* {{ color: red !important; letter-spacing: 9px !important }}
button, input, div {{ display: none }}</style>
<p>A shop</p><script src="{url}/widget.js" data-title="Table finder" async></script>"""


@pytest.fixture(scope="module")
def site(shop, tmp_path_factory):
    """A server, and another origin's page that embeds its widget."""
    folder = tmp_path_factory.mktemp("site")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)
    ) as host:
        origin = f"http://127.0.0.1:{host.server_port}"
        server = Server(shop, folder, f"--origin={origin}")
        server.page = origin
        (folder / "index.html").write_text(PAGE.format(url=server.url))
        threading.Thread(target=host.serve_forever, args=[0.02]).start()
        yield server
        host.shutdown()
        server.close()


def test_a_booking_and_a_rating_by_keyboard_with_names_for_a_screen_reader(site, visit):
    tab = Tab(visit(), site.page, launch=False)

    def press(button):
        for _ in range(20):
            if button.evaluate("button => button.matches(':focus')"):
                return tab.page.keyboard.press("Enter")
            tab.page.keyboard.press("Shift+Tab")
        raise AssertionError("the keyboard does not reach it")

    expect(tab.button("Open the chat")).to_be_visible()
    press(tab.button("Open the chat"))
    expect(tab.field).to_be_focused(), expect(tab.button("Show me some")).to_be_visible()
    tab.book("Lotus", press)
    reference = tab.page.locator(".stamp b").inner_text()
    expect(tab.button("4 out of 5")).to_be_visible()
    press(tab.button("4 out of 5"))
    rated = "SELECT rating FROM bookings, conversations WHERE id = conversation AND rating AND reference = :r"
    assert eventually(lambda: site.sql(rated, r=reference)) == [(4,)]
    heard = tab.page.get_by_role("dialog", name="Table finder").aria_snapshot()
    assert all(
        part in heard for part in ('log "Conversation"', "You: Book it", 'heading "Lotus"', "[pressed]")
    )
    assert "- button\n" not in heard and "- button:" not in heard and "- img" not in heard
    tab.page.keyboard.press("Escape")
    expect(tab.button("Open the chat")).to_be_focused()


def test_on_a_phone_it_fits_and_markup_stays_text(site, visit):
    tab = Tab(visit(viewport={"width": 320, "height": 600}, is_mobile=True, has_touch=True), site.page)
    tab.book(HOSTILE, lambda button: button.tap())
    tab.type(HOSTILE + "x" * 200)
    expect(tab.said.last).to_have_text(HOSTILE + "x" * 200)
    expect(tab.page.locator(".booked h3")).to_have_text(HOSTILE)
    assert "<b>Bold</b>" in tab.page.locator("dd").all_inner_texts() and not tab.page.locator("img").count()
    assert tab.page.get_by_role("dialog").bounding_box() == {"x": 0, "y": 0, "width": 320, "height": 600}
    assert tab.page.locator(".scroller").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_it_keeps_its_own_styles_in_light_and_dark(site, visit):
    tab = Tab(visit(), site.page)
    for scheme, ink in (("light", "rgb(27, 29, 42)"), ("dark", "rgb(236, 238, 246)")):
        tab.page.emulate_media(color_scheme=scheme)
        expect(tab.page.locator(".agent")).to_have_css("color", ink)
    expect(tab.page.locator(".agent")).to_have_css("letter-spacing", "normal")


def test_a_reload_a_second_tab_and_a_lost_server_lose_and_double_nothing(site, visit):
    context = visit()
    first = Tab(context, site.page)
    first.type("thai")
    first.page.reload()
    expect(first.said).to_have_text(["thai"])
    second = Tab(context, site.page, launch=False)
    second.type("north")
    for tab in (second, first):
        expect(tab.said).to_have_text(["thai", "north"])
    site.kill()
    expect(first.page.get_by_role("status")).to_have_text("Reconnecting…")
    first.type("south"), first.type("italian")
    first.page.close()
    site.start()
    third = Tab(context, site.page, launch=False)
    for tab in (third, second):
        expect(tab.said).to_have_text(["thai", "north", "south", "italian"])
        expect(tab.page.locator(".turn")).to_have_count(5)
    third.button("New conversation").click()
    expect(second.said).to_have_count(0)


def test_a_text_typed_before_an_offer_was_on_show_books_nothing(site, visit):
    context = visit()
    tab = Tab(context, site.page)
    tab.say("Lotus for 2 people, show me a few")
    tab.field.fill("yes")
    other = Tab(context, site.page, launch=False)
    expect(other.said).to_have_count(1), other.say("the first one"), expect(tab.said).to_have_count(2)
    tab.field.press("Enter")
    expect(tab.page.locator(".agent").last).to_contain_text("crossed")
    site.kill(), expect(tab.page.get_by_role("status")).to_have_text("Reconnecting…")
    tab.type("for 3 people"), tab.type("ok"), tab.type("yes"), site.start()
    expect(tab.said).to_have_count(6)
    assert not tab.page.locator(".booked").count()


def test_a_double_tap_neither_rates_nor_cancels(site, visit):
    context = visit()
    context.clock.install()
    tab = Tab(context, site.page)
    tab.offered(), tab.double_tap("Book it"), tab.double_tap("Cancel the booking"), tab.say("no")
    fate = "SELECT bookings.status, rating FROM bookings, conversations WHERE id = conversation"
    reference = tab.page.locator(".stamp b").inner_text()
    assert site.sql(f"{fate} AND reference = :r", r=reference) == [("done", None)]


def test_only_a_standing_bookings_card_is_stamped_as_booked(site, visit):
    tab = Tab(visit(), site.page)
    tab.offered(), tab.say("yes"), tab.offered("Nonna"), tab.say("cancel my booking"), tab.say("yes")
    expect(tab.page.locator(".cancelled h3")).to_have_text("Lotus")
    assert not tab.page.locator(".booked").count()
    tab.say("yes")
    site.command("bookings", "--cancel", tab.page.locator(".booked .stamp b").inner_text())
    tab.page.reload()
    expect(tab.page.locator(".cancelled h3")).to_have_text(["Lotus", "Nonna"])


def test_on_a_site_that_is_not_listed_it_says_what_the_owner_must_do(site, visit):
    unlisted = site.page.replace("127.0.0.1", "localhost")
    tab = Tab(visit(), unlisted, launch=False)
    tab.button("Open the chat").click()
    expect(tab.page.get_by_role("alert")).to_contain_text(f"--origin {unlisted}")


def test_a_reply_lost_on_its_way_is_shown_once(site, visit):
    context, lost = visit(), []

    def lossy(route):
        server = route.connect_to_server()

        def pass_on(frame):
            if '"type":"reply"' in frame and not lost:
                lost.append(frame), route.close()
            else:
                route.send(frame)

        server.on_message(pass_on)

    context.route_web_socket("**/ws*", lossy)
    tab = Tab(context, site.page)
    tab.type("thai"), tab.type("north")
    expect(tab.said).to_have_text(["thai", "north"])
    assert len(lost) == 1 and tab.page.locator(".turn").count() == 3


def test_a_text_that_is_too_long_stays_in_the_field_and_blocked_storage_is_no_bar(site, visit):
    context = visit()
    context.add_init_script("Object.defineProperty(window, 'localStorage', { get() { throw Error() } })")
    tab = Tab(context, site.page)
    tab.type("x" * 2001)
    expect(tab.page.get_by_role("alert")).to_contain_text("2000"), expect(tab.field).to_have_value("x" * 2001)
    tab.type("thai")
    expect(tab.said).to_have_text(["thai"])


def test_the_demo_shows_what_the_bot_believes(serve, visit):
    tab = Tab(visit(), serve("--no-browser", command="demo").url, launch=False)
    expect(tab.page.locator(".count")).to_have_text("6 of 6")
    tab.button("Thai").click()
    expect(tab.page.locator(".count")).to_have_text("3 of 6")
    expect(tab.page.locator("#beliefs li")).to_have_text(["cuisine Thaisure"])
    values = [float(text) for text in tab.page.locator("#moves .figure").all_inner_texts()]
    assert len(values) > 1 and values[0] == max(values)
