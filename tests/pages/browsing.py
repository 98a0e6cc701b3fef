"""What a person does on the web page, and what they see there."""

from places import ROOT

SHIPPED = ROOT / "docs" / "24.html"
NARROW = {"width": 320, "height": 568}
PHONE = {"width": 360, "height": 640}
DESKTOP = {"width": 1280, "height": 800}
PLAIN = str.maketrans("×÷−", "*/-", " ")
OPS = ("+", "-", "*", "/", "^", "fact", "dfact", "sqrt", "neg", "join", "dot", "recur")
EVERY_OP = ",".join(OPS)


def settle(page):
    """Wait for any search to end."""
    page.wait_for_selector("[aria-busy=true]", state="detached", timeout=120_000)


def seen(page, selector):
    """The text of an element, which must be on the screen."""
    settle(page)
    assert page.is_visible(selector), selector
    return page.inner_text(selector).strip()


def texts(page, selector):
    """The text of each match that is on the screen."""
    return page.eval_on_selector_all(
        selector, "all => all.filter(each => each.checkVisibility()).map(each => each.innerText)"
    )


def hand_shown(page):
    """The cards of a lookup, with _ for an empty place."""
    return " ".join(text.split()[0] if text else "_" for text in texts(page, "#hand .card"))


def tiles_shown(page):
    """The numbers on the table in Play. A fraction is drawn as one number over another."""
    faces = texts(page, "#tiles button:enabled b")
    return ["/".join(face.translate(PLAIN).split()) for face in faces]


def tap_cards(page, *cards):
    for card in cards:
        page.click(f"#keypad button[value='{card}']")


def open_answers(page):
    settle(page)
    for summary in page.locator("#found details:not([open]) summary:visible").element_handles():
        summary.click()


def switch_to(page, view):
    page.click(f"#to-{view}")
    page.wait_for_selector(f"#{view}", state="visible")


def start_playing(page):
    page.click("#play-this")
    page.wait_for_selector("#play", state="visible")
    return page


def play(page, taps):
    """Each tap is an operator, or the number on a tile that is not chosen yet."""
    for tap in taps.split():
        tile = f"#tiles button[value='{tap}'][aria-pressed=false]:enabled"
        page.locator(f"#operators button[value='{tap}']" if tap in OPS else tile).first.click()


def keypad_box(page):
    """Where it is on the screen, and not in the page."""
    return page.eval_on_selector("#keypad", "keypad => keypad.getBoundingClientRect().toJSON()")
