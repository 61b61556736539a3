"""Runs the state provider of a Trace Compass analysis over babeltrace2's text.

Usage: babeltrace2 TRACE | replay_analysis.py XML. Prints each attribute's successive values as JSON, with the
timeline's names for its colours. It knows only the elements that hpctrace.xml uses, and fails on any other.
"""
import json
import re
import sys
from xml.etree.ElementTree import Element, parse

Fields = dict[str, str]

EVENT = re.compile(r"(hpctrace_\w+:\w+): (.*)")
FIELD = re.compile(r'(\w+) = (?:\( )?(?:"((?:[^"\\]|\\.)*)"|([^, ]+))')


class Replay:
    def __init__(self, root: Element) -> None:
        self.handlers = root.findall("stateProvider/eventHandler")
        self.locations = {one.attrib["id"]: one for one in root.findall("stateProvider/location")}
        colours = {one.attrib["value"]: one.attrib["name"] for one in root.findall("timeGraphView/definedValue")}
        self.constants = {
            "$" + one.attrib["name"]: colours[one.attrib["value"]] for one in root.findall("stateProvider/definedValue")
        }
        self.history: dict[str, list[str | None]] = {}

    def add(self, name: str, fields: Fields) -> None:
        changed: dict[str, str | None] = {}
        for handler in self.handlers:
            if re.fullmatch(handler.attrib["eventName"].replace("*", ".*"), name):
                for change in handler:
                    self.apply(change, fields, changed)
        for path, value in changed.items():
            if value != self.current(path):
                self.history.setdefault(path, []).append(value)

    def apply(self, change: Element, fields: Fields, changed: dict[str, str | None]) -> None:
        if change[0].tag != "if":
            changed[self.path(change, fields)] = self.value(change[-1], fields)
            return
        condition = change[0][0]
        left, right = (self.value(operand, fields) for operand in condition)
        if {"eq": left == right, "ne": left != right}[condition.attrib["operator"]]:
            self.apply(change[1], fields, changed)
        elif len(change) > 2:
            self.apply(change[2], fields, changed)

    def current(self, path: str) -> str | None:
        return self.history.get(path, [None])[-1]

    def path(self, parent: Element, fields: Fields) -> str:
        return "/".join(str(self.value(step, fields)) for step in parent.findall("stateAttribute"))

    def value(self, element: Element, fields: Fields) -> str | None:
        kind, given = element.attrib["type"], element.get("value", "")
        if kind == "location":
            return self.path(self.locations[given], fields)
        if kind == "query":
            return self.current(self.path(element, fields))
        if kind == "eventField":
            return fields.get(given) if given == "enumerated" else fields[given]
        if kind == "int":
            return self.constants[given]
        return {"constant": given, "string": given, "null": None}[kind]


def main() -> None:
    replay = Replay(parse(sys.argv[1]).getroot())
    for line in sys.stdin.buffer.read().decode(errors="replace").splitlines():
        if event := EVENT.search(line):
            replay.add(event[1], {name: text or word for name, text, word in FIELD.findall(event[2])})
    json.dump(replay.history, sys.stdout)


if __name__ == "__main__":
    main()
