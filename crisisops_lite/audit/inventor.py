"""Making up actions from the schema, from what observations offer, and from examples."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from random import Random
from string import ascii_lowercase
from typing import Any

from .schema import TAGS, Node, Slot, bounds, forms, schema_of, slots, type_of
from .values import EVERY, Path, Ref, family, is_id, key_of, leaves, with_value, words

_MAX_LEAVES = 400
_PLAIN_WORDS = ("yes", "no", "help", "look", "water", "up", "down", "left", "right", "A", "B", "1")


class Offers:
    """The values in an observation that could be sent back."""

    def __init__(self, observation: Any) -> None:
        self.families: dict[Path, list[tuple[Path, Any]]] = defaultdict(list)
        for count, (path, value) in enumerate(leaves(observation, ("observation",))):
            if count == _MAX_LEAVES:
                break
            self.families[family(path)].append((path, value))

    def named_like(self, slot: Slot) -> list[tuple[Path, Any]]:
        """`zone_id`, `zones[*].id` and `legal_zones[*]` all offer a `destination_zone_id`."""
        wanted = _stems(key_of(slot.path)) - {"id"}
        best, found = 0.0, []
        for path, items in self.families.items():
            key, value = key_of(path), items[0][1]
            name = _stems(" ".join(map(str, path[1:])) if key in ("id", "name") else key)
            fit = 2 * len(wanted & name) + (key == key_of(slot.path)) - len(name - wanted) / 4
            is_same_type = isinstance(value, str) == (slot.type == "string")
            could_be_an_id = is_id(key) or path[-1] == EVERY
            is_usable = is_same_type and len(str(value)) < 60 and (could_be_an_id or not slot.is_id)
            if is_usable and fit > best:
                best, found = fit, items
        return found

    def lists(self, slot: Slot) -> list[list[tuple[Path, Any]]]:
        """Ids, and lists of plain values such as options, that the slot could hold."""
        return [
            items
            for path, items in self.families.items()
            if (path[-1] == EVERY or is_id(key_of(path)))
            and isinstance(items[0][1], str) == (slot.type == "string")
            and " " not in str(items[0][1])[30:]
        ]


class Inventor:
    def __init__(self, schema: Node, examples: Sequence[Any], rng: Random) -> None:
        self.forms, self.examples, self.rng = forms(schema), list(examples), rng
        paths = {family(slot.path) for form in self.forms for slot in slots(form)}
        open_tag = {path[0] for path in paths if len(path) == 1 and path[0] in TAGS}
        for example in examples:  # An example may reach into a part that the schema leaves open.
            form = schema_of(example)
            is_new = {family(slot.path) for slot in slots(form)} - paths or open_tag & set(example)
            if is_new and form not in self.forms:
                self.forms.append(form)
        self._known: dict[Path, list[Any]] = defaultdict(list)
        for example in examples:
            self.remember(example)

    def remember(self, action: Any) -> None:
        """Values that have worked are tried again."""
        for path, value in leaves(action):
            if value not in self._known[family(path)]:
                self._known[family(path)].append(value)

    def known(self, slot: Slot) -> list[Any]:
        return self._known[family(slot.path)]

    def recipe(self, observation: Any, form: Node | None = None, *, bare: bool = False) -> Any:
        """A random action. A `bare` one has only its required fields, and its ids."""
        if form is None and self.examples and self.rng.random() < 0.3:
            return self._varied_example(Offers(observation))
        return self._fill(form or self.rng.choice(self.forms), (), Offers(observation), bare)

    def _varied_example(self, offers: Offers) -> Any:
        example = self.rng.choice(self.examples)
        for slot in slots(schema_of(example)):
            if (offered := offers.named_like(slot)) and self.rng.random() < 0.5:
                example = with_value(example, slot.path, Ref(self.rng.choice(offered)[0]))
        return example

    def _fill(self, node: Node, path: Path, offers: Offers, bare: bool) -> Any:
        rng = self.rng
        match type_of(node):
            case "object":
                fields, required = node.get("properties", {}), node.get("required", ())
                keenness = 0 if bare and required else rng.choice((0.3, 0.9)) if required else 0.9
                return {
                    name: self._fill(child, (*path, name), offers, bare)
                    for name, child in fields.items()
                    if name in required
                    or len(child.get("enum", "..")) == 1
                    or rng.random() < (0.9 if is_id(name) and len(required) < 2 else keenness)
                }
            case "array":
                fewest = node.get("minItems", 0)
                size = min(max(fewest, rng.choice((1, 1, 2))), node.get("maxItems", 100), 100)
                items = node.get("prefixItems") or [node["items"]] * size
                return [self._fill(item, (*path, 0), offers, bare) for item in items]
        if "enum" in node:
            return rng.choice(node["enum"] or [None])
        return self._value(Slot(path, node), offers)

    def _value(self, slot: Slot, offers: Offers) -> Any:
        rng = self.rng
        if slot.type == "boolean":
            return rng.random() < 0.5
        offered = offers.named_like(slot)
        if offered and rng.random() < (0.95 if slot.is_id else 0.6):
            return Ref(rng.choice(offered)[0])
        if self.known(slot) and rng.random() < 0.35:
            return rng.choice(self.known(slot))
        if (lists := offers.lists(slot)) and rng.random() < (0.9 if slot.is_id else 0.4):
            return Ref(rng.choice(rng.choice(lists))[0])
        return self._text(slot, offers) if slot.type == "string" else self._number(slot, offers)

    def _text(self, slot: Slot, offers: Offers) -> Any:
        rng, node = self.rng, slot.node
        texts = [i for items in offers.families.values() for i in items if isinstance(i[1], str)]
        hints = [*node.get("examples", ()), *words(node.get("description", ""))]
        hints += re.findall(r"[A-Za-z_]{2,}", node.get("pattern", ""))
        hints += [node["default"]] if node.get("default") else []
        wants_letter = node.get("maxLength") == 1 or key_of(slot.path) in ("letter", "char")
        kind = rng.choices(range(5), (20 if wants_letter else 2, 1, 1, 4 * bool(hints), 3))[0]
        if kind == 4 and texts and not wants_letter:
            path, text = rng.choice(texts)
            return Ref(
                path, rng.randrange(len(words(text))) if " " in text and words(text) else None
            )
        pool = (ascii_lowercase, _PLAIN_WORDS, [str(rng.randrange(20))], hints, ascii_lowercase)
        text = str(rng.choice(pool[kind]))
        while len(text) < min(node.get("minLength", 0), 1000):
            text += rng.choice(ascii_lowercase)
        return text[: node.get("maxLength")]

    def _number(self, slot: Slot, offers: Offers) -> Any:
        rng, (low, high) = self.rng, bounds(slot.node)
        shown = [
            path
            for items in offers.families.values()
            for path, value in items
            if type(value) in (int, float) and slot.convert(value) == value
        ]
        if shown and rng.random() < 0.15:
            return Ref(rng.choice(shown))
        reach = rng.choice((3, 10, 10, 100))
        if math.isinf(low):
            low = min(high - reach, 0 if slot.type == "integer" else -reach)
        high = min(high, low + 10**9) if math.isfinite(high) else max(low, 0) + reach
        if slot.type == "integer":
            return rng.randint(math.ceil(low), max(math.ceil(low), math.floor(high)))
        return rng.choice((low, high, *[rng.uniform(low, high)] * 6))


def _stems(name: str) -> set[str]:
    return {part.removesuffix("s") for part in re.findall(r"[a-z]+", name.lower())}


def signature(action: Any) -> str:
    return json.dumps(action, sort_keys=True, default=str)
