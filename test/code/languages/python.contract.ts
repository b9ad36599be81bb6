const users = (parameters: string) => ({ "app/users.py": `def get_user(${parameters}):\n    return id\n` });
const base = { "app/__init__.py": "", ...users("id") };
const caller = { "app/report.py": "from .users import get_user\n\nget_user(123)\n" };
const gap = "\n\ndef one():\n    pass\n\n\ndef two():\n    pass\n\n\n";
const store = "from abc import ABC, abstractmethod\n\nclass Store(ABC):\n    @abstractmethod\n    def get(self): ...\n";

export const examples = {
  signature_mismatch: { base, a: users("id, org"), b: caller, symbol: "get_user" },
  signature_changed: { base, a: users("id, include_deleted=False"), b: caller, symbol: "get_user" },
  missing_symbol: { base, a: { "app/users.py": "def find_user(id):\n    return id\n" }, b: caller, symbol: "get_user" },
  duplicate_definition: {
    base: { "tools.py": gap },
    a: { "tools.py": `def slug(text):\n    return text${gap}` },
    b: { "tools.py": `${gap}def slug(title):\n    return title.lower()\n` },
    symbol: "slug",
  },
  unimplemented_member: {
    base: { "store.py": store },
    a: { "store.py": `${store}\n    @abstractmethod\n    def put(self): ...\n` },
    b: { "disk.py": "from store import Store\n\nclass Disk(Store):\n    def get(self):\n        return 1\n" },
    symbol: "put",
  },
};

export const sample = {
  path: "shop/cart.py",
  text: `from __future__ import annotations

import os.path as paths
import typing as t
from dataclasses import dataclass, field

__all__ = ["Cart", "Line"]
type Pair[T] = tuple[T, T]
opened = 0


@dataclass(frozen=True)
class Line:
    sku: str
    count: int = 1
    tags: list[str] = field(default_factory=list)


class Cart[T: Line]:
    LIMIT = 10
    SIZES = [size for size in range(LIMIT)]

    def __init__(self, owner, /, *lines: "Line", note: t.Optional[str] = None, **extra):
        global opened
        opened += 1
        self.owner, self.note = owner, note
        self.lines = [*lines]  # type: list[Line]
        self.extra = {key: value for key, value in extra.items() if value}

    @property
    def größe(self) -> int:
        return sum(line.count for line in self.lines)

    async def describe(self, path) -> str:
        total = 0

        def add(line: Line, scale=lambda n: n * 2):
            nonlocal total
            total = total + scale(line.count)

        try:
            with open(paths.join(path, "cart")) as file:
                if any((last := row) for row in file):
                    del last
        except OSError as error:
            raise ValueError(f"{error!r:>{self.LIMIT}}") from error
        match self.lines:
            case [Line(sku=sku), *rest] if rest:
                add(t.cast("Line", rest[0]))
                return sku
            case {"only": only, **others}:
                return f"{only}{others}"
        return str(total)
`,
};
