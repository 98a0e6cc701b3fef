"""The rules and target that a call means, from its preset and flags."""

from collections.abc import Collection, Iterable
from typing import Unpack

from make24.files.paths import PathText
from make24.storage.locations import locate
from make24.storage.store import Store
from make24_engine.errors import InputError
from make24_engine.game.cards import parse_integer
from make24_engine.game.rules import RuleFlags, Rules
from make24_engine.spec import Spec, default_target, preset_spec

_DEFAULT_RULES = Rules()


def rules_and_target(
    base: str | Rules | Spec | None,
    *,
    target: int | str | None = None,
    **flags: Unpack[RuleFlags],
) -> tuple[Rules, int]:
    """`base` is a preset's name, a spec or plain rules. The flags that are given override it.

    >>> rules_and_target("make10", whole=True)
    (Rules(ops='+-*/', whole=True, subsets=False, ordered=False), 10)
    """
    if base is None or isinstance(base, Rules):
        spec, rules = None, base or _DEFAULT_RULES
    else:
        spec = base if isinstance(base, Spec) else preset_spec(base)
        rules = spec.rules
    chosen = default_target(spec) if target is None else parse_integer(target)
    return rules.changed(**flags), chosen


def spec_of(
    rules: str | Rules | None, db: PathText | None, **flags: Unpack[RuleFlags]
) -> str | Rules | Spec | None:
    """The `base` for a call that takes nothing from its database but the game."""
    if db is None:
        return rules
    store = Store(locate(db))
    require_rules_of(store, rules_and_target(rules or store.spec, **flags)[0])
    return rules or store.spec


def names_in(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """
    >>> names_in("pupil, class")
    ('pupil', 'class')
    """
    return tuple(
        name.strip() for name in (names.split(",") if isinstance(names, str) else names or ())
    )


def require_choice(flag: str, value: str | None, choices: Collection[str]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{flag} is one of {', '.join(choices)}, not {value!r}.")


def require_rules_of(store: Store, rules: Rules) -> None:
    """With `--db`, the rules are that database's."""
    if rules != store.spec.rules:
        raise InputError(
            f"{store.name} has the rules {store.spec.rules}, not {rules}. "
            "Leave out --db, or the rule flags."
        )
