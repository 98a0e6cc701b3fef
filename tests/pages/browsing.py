"""What a person does on the web page, and what they see there."""

from places import ROOT

SHIPPED = ROOT / "docs" / "24.html"
NARROW = {"width": 320, "height": 568}
PHONE = {"width": 360, "height": 640}
DESKTOP = {"width": 1280, "height": 800}
PLAIN = str.maketrans("×÷−", "*/-", " ")
OPS = ("+", "-", "*", "/", "^", "fact", "dfact", "sqrt", "neg", "join", "dot", "recur")
EVERY_OP = ",".join(OPS)
EIGHT_CARDS = {"size": 8, "range": "6..9", "targets": 997, "solutions": "one"}

VISIBLE = """selector => [...document.querySelectorAll(selector)]
    .filter(each => each.checkVisibility({ visibilityProperty: true }))"""
CENTRE = f"""([selector, nth]) => {{
    const target = ({VISIBLE})(selector)[nth];
    if (!target) throw new Error(`${{selector}} is not on the screen`);
    target.scrollIntoView({{ block: "nearest" }});
    const {{ x, y, width, height }} = target.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
}}"""


def tap(page, selector, nth=0):
    """It scrolls only if it must. In Firefox, `page.click` always does, and is slow."""
    page.mouse.click(*page.evaluate(CENTRE, [selector, nth]))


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
    return page.evaluate(f"selector => ({VISIBLE})(selector).map(each => each.innerText)", selector)


def hand_shown(page):
    """The cards of a lookup, with _ for an empty place."""
    return " ".join(text.split()[0] if text else "_" for text in texts(page, "#hand .card"))


def tiles_shown(page):
    """The numbers on the table in Play. A fraction is drawn as one number over another."""
    faces = texts(page, "#tiles button:enabled b")
    return ["/".join(face.translate(PLAIN).split()) for face in faces]


def tap_cards(page, *cards):
    for card in cards:
        tap(page, f"#keypad button[value='{card}']")


def open_answers(page):
    settle(page)
    closed = "#found details:not([open]) summary"
    for _ in texts(page, closed):
        tap(page, closed)


def switch_to(page, view):
    tap(page, f"#to-{view}")
    page.wait_for_selector(f"#{view}", state="visible")


def start_playing(page):
    settle(page)
    tap(page, "#play-this")
    page.wait_for_selector("#play", state="visible")
    return page


def play(page, taps):
    """Each tap is an operator, or the number on a tile that is not chosen yet."""
    for each in taps.split():
        tile = f"#tiles button[value='{each}'][aria-pressed=false]:enabled"
        tap(page, f"#operators button[value='{each}']" if each in OPS else tile)


def keypad_box(page):
    """Where it is on the screen, and not in the page."""
    return page.evaluate("document.querySelector('#keypad').getBoundingClientRect().toJSON()")
