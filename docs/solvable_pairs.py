"""Redraws solvable-pairs.png, the classic report's heat map: python docs/solvable_pairs.py"""

import io
from pathlib import Path

from PIL import Image

from make24.pages import charts, findings
from make24.storage.locations import shipped_classic
from make24.storage.session import Session
from make24.storage.store import Store

store = Store(shipped_classic())
with Session(store) as session:
    png = charts.picture(charts.pairs, findings.pair_shares(session, store.spec), "png")
# A palette makes the file less than half the size.
small = Image.open(io.BytesIO(png)).convert("RGB").quantize(dither=Image.Dither.NONE)
small.save(Path(__file__).with_name("solvable-pairs.png"), optimize=True)
