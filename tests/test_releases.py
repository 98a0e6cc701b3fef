"""What a release offered, every later version offers. Add files to `releases/`; never edit one."""

import json
from pathlib import Path

from release_surface import surface

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.json"))


def test_nothing_that_a_release_offered_is_lost(tmp_path):
    offered = {fact for release in RELEASES for fact in json.loads(release.read_text())}
    assert len(offered) > 500
    assert sorted(offered - set(surface(tmp_path))) == []
