"""Cuts an unwanted output from a TensorFlow Lite model, with every step that only it needs.

The model is a FlatBuffer, and two of its lists are shortened in place. That spares the zip a library and a schema.
"""

import struct

_SUBGRAPHS = 2
_GRAPH_OUTPUTS, _OPERATORS = 2, 3
_INPUTS, _OUTPUTS = 1, 2
"""The numbers of fields in TensorFlow Lite's schema: of a Model, a SubGraph and an Operator."""


def without_output(model: bytes, position: int) -> bytes:
    """Return a model that lacks the output at this position, and gives the others exactly as before."""
    data = bytearray(model)

    def number(at: int) -> int:
        return struct.unpack_from("<i", data, at)[0]

    def follow(at: int) -> int:
        return at + number(at)

    def slots(table: int, field: int) -> range:
        """Return where the items of a table's list are. Its length is stored just before them."""
        (offset,) = struct.unpack_from("<H", data, table - number(table) + 4 + 2 * field)
        start = follow(table + offset) + 4
        return range(start, start + 4 * number(start - 4), 4)

    def shorten(places: range, items: list[int]) -> None:
        struct.pack_into(f"<{len(items) + 1}i", data, places.start - 4, len(items), *items)

    graph = follow(slots(follow(0), _SUBGRAPHS)[0])
    output_slots, operator_slots = slots(graph, _GRAPH_OUTPUTS), slots(graph, _OPERATORS)
    outputs = [number(at) for index, at in enumerate(output_slots) if index != position]
    needed, operators = set(outputs), list[int]()
    for operator in map(follow, reversed(operator_slots)):
        if needed.intersection(map(number, slots(operator, _OUTPUTS))):
            needed.update(map(number, slots(operator, _INPUTS)))
            operators.insert(0, operator)
    shorten(output_slots, outputs)
    shorten(operator_slots, [operator - at for operator, at in zip(operators, operator_slots, strict=False)])
    return bytes(data)
