"""Reads the pages that make24 writes."""

from html.parser import HTMLParser

_NEVER_CLOSED = {"meta", "img"}


class Page(HTMLParser):
    """The text of each element, by its tag and by its class. Tags must nest properly."""

    def __init__(self, path):
        super().__init__()
        self.source = path.read_text(encoding="utf-8")
        self.elements, self._open = [], []
        self.feed(self.source)
        assert not self._open

    def handle_starttag(self, tag, attrs):
        element = dict(attrs) | {"tag": tag, "text": []}
        self.elements.append(element)
        if tag not in _NEVER_CLOSED:
            self._open.append(element)

    def handle_endtag(self, tag):
        assert self._open.pop()["tag"] == tag

    def handle_data(self, data):
        for element in self._open:
            element["text"] += data.split()

    def find(self, name):
        return [each for each in self.elements if name in (each["tag"], each.get("class"))]

    def texts(self, name):
        return [" ".join(each["text"]) for each in self.find(name)]

    @property
    def text(self):
        return self.texts("body")[0]

    @property
    def self_contained(self):
        addresses = [each.get("src") or each.get("href") for each in self.elements]
        return (
            all(address.startswith("data:image/") for address in filter(None, addresses))
            and not self.find("script")
            and not any("url(" in style or "@import" in style for style in self.texts("style"))
        )
