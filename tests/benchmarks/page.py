"""Times the page's search in Chromium, from a key to the whole answer. It needs the dev extra."""

import random
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

import make24
from make24_engine.spec import deck_of, preset_spec

SECONDS_TO_ANSWER = """typed => new Promise(done => {
    const [field, view] = ["#typed", "#lookup"].map(id => document.querySelector(id));
    const start = performance.now();
    const watcher = new MutationObserver(() => {
        if (view.ariaBusy === "true") return;
        watcher.disconnect();
        done((performance.now() - start) / 1000);
    });
    watcher.observe(view, { attributeFilter: ["aria-busy"] });
    field.value = typed;
    field.dispatchEvent(new Event("input"));
})"""


def workloads(db):
    chance = random.Random(0)
    hands = deck_of(preset_spec("countdown")).sample(100)
    unsolvable = db.sql(
        "select cards, target from puzzles where not solvable "
        "order by md5(concat_ws(':', hand, target)) limit 100"
    )
    return {
        "any": [(hand, chance.randint(100, 999)) for hand in hands],
        "unsolvable": unsolvable.fetchall(),
        "far": [(hand, chance.randint(10**8, 10**9)) for hand in hands],
    }


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        with make24.build("countdown", out=Path(folder, "db"), progress=False) as db:
            path = db.page(Path(folder, "countdown.html"), progress=False)
            puzzles = workloads(db)
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(f"{path.as_uri()}#hand=")
        print(f"The page has {path.stat().st_size:,} bytes.")
        for name, some in puzzles.items():
            ours, engine = [], []
            for cards, target in some:
                typed = f"{' '.join(map(str, cards))} = {target}"
                ours.append(tab.evaluate(SECONDS_TO_ANSWER, typed))
                start = time.perf_counter()
                result = make24.solve(typed, rules="countdown", closest=True)
                engine.append(time.perf_counter() - start)
                expected = "✓" if result.solvable else f"Nearest: {result.closest} ("
                if expected not in tab.inner_text("#verdict"):
                    raise SystemExit(f"WRONG: {typed}")
            print(
                f"{name:<12}median {median(ours):.3f} s, slowest {max(ours):.3f} s; "
                f"{sum(ours) / sum(engine):.1f}x the engine"
            )


if __name__ == "__main__":
    main()
