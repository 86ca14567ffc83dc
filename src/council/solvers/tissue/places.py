"""The machine code that reaches lanes in a table or in records; `memory.py` describes both."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from council.solvers.tissue.lanes import (
    INT32,
    INT64,
    LaneType,
    call,
)

VECTORS, CELLS = 3, 4  # of a record, and of a vector in it; the last cell is unused
SCATTERED = types.CPointer(types.int32)


def two_slots(builder: Any, first: Any) -> list[Any]:
    """In one load. numba runs on little-endian machines only."""
    pair = builder.load(builder.bitcast(first, INT64.as_pointer()), align=4, typ=INT64)
    return [builder.and_(pair, INT64(2**32 - 1)), builder.lshr(pair, INT64(32))]


def check_bounds(context: Any, builder: Any, indices: list[Any], size: Any) -> None:
    if context.enable_boundscheck:
        for index in indices:
            cgutils.do_boundscheck(context, builder, index, size)


def _opaque(builder: Any, pointer: Any, afresh: bool = False) -> Any:
    """The same pointer, of which the optimiser knows nothing."""
    shape = ir.FunctionType(pointer.type, [pointer.type])
    same = ir.InlineAsm(shape, "", "=r,0", side_effect=afresh)
    return builder.call(same, [pointer], attrs=() if afresh else ("readnone", "nounwind"))


class Access:
    """Writes the machine code that reaches a value of one `kind`, from a table, row and place."""

    def __init__(
        self, context: Any, builder: Any, signature: Any, values: Any, kind: LaneType
    ) -> None:
        self.context, self.builder, self.kind = context, builder, kind
        array = context.make_array(signature.args[0])(context, builder, values[0])
        self.shape = cgutils.unpack_tuple(builder, array.shape)
        self.data = builder.bitcast(array.data, kind.row.element.as_pointer())
        self.row, self.place = values[1], values[2]
        self.scattered = signature.args[2] == SCATTERED
        self.in_records = len(self.shape) == 3

    def load(self) -> list[Any]:
        """A row for each axis."""
        if self.in_records:
            return self._load_records(0)
        return [self._load_row(axis) for axis in range(self.kind.axes)]

    def load_two(self) -> list[Any]:
        """The rows of this vector, and then of the next."""
        if not self.in_records:
            return [self._load_row(axis) for axis in range(6)]
        if self.kind.width == CELLS:  # a register holds only one of the vectors
            return self._load_records(0) + self._load_records(1)
        width, machine = self.kind.width, ir.VectorType(self.kind.row.element, 2 * CELLS)
        loaded = [self._load(record, machine) for record in self._records()]
        # Each half of the lanes gives rows in which the two vectors take turns, four lanes each.
        halves = [
            self._transposed([self._end_to_end(half[k::CELLS]) for k in range(CELLS)])
            for half in (loaded[: width // 2], loaded[width // 2 :])
        ]
        rows = []
        for vector in 0, 1:
            order = [lane for lane in range(2 * width) if lane // CELLS % 2 == vector]
            rows += [self._shuffled(halves[0][axis], halves[1][axis], order) for axis in range(3)]
        return rows

    def store(self, rows: list[Any], adds: bool) -> None:
        for cell, part in self._record_parts(rows) if self.in_records else self._parts(rows):
            if adds:
                add = self.builder.add if self.kind.element == "i32" else self.builder.fadd
                part = add(self._load(cell, part.type), part)
            self.builder.store(part, self.builder.bitcast(cell, part.type.as_pointer()), align=4)

    def _load(self, cell: Any, machine: Any) -> Any:
        pointer = self.builder.bitcast(cell, machine.as_pointer())
        return self.builder.load(pointer, align=4, typ=machine)

    def _slots(self, size: Any) -> list[Any]:
        builder, lanes = self.builder, [INT64(lane) for lane in range(self.kind.width)]
        if not self.scattered:
            slots = [builder.add(self.place, lane) for lane in lanes]
            check_bounds(self.context, builder, [slots[0], slots[-1]], size)
            return slots
        # Read afresh for each use: there are too many to keep in registers.
        place = _opaque(builder, self.place, afresh=True)
        slots = []
        for lane in lanes[::2]:
            slots += two_slots(builder, builder.gep(place, [lane]))
        if self.context.enable_boundscheck:  # of the largest alone, which is quicker to compile
            row = ir.VectorType(INT32, len(lanes))
            name = f"llvm.vector.reduce.umax.v{len(lanes)}i32"
            last = call(builder, name, INT32, self._load(self.place, row))
            check_bounds(self.context, builder, [builder.zext(last, INT64)], size)
        return slots

    def _cells(self, axis: int) -> list[Any]:
        """In a table: one pointer to all the lanes, or one to each scattered slot."""
        builder, (rows, size) = self.builder, self.shape
        row = builder.add(self.row, INT64(axis))
        check_bounds(self.context, builder, [row], rows)
        slots = self._slots(size)
        if self.scattered:
            start = builder.gep(self.data, [builder.mul(row, size)])
            return [builder.gep(start, [slot]) for slot in slots]
        # Three rows share a pointer. Left to itself LLVM keeps one for each, and runs out of
        # registers; and to fetch a pointer costs as much as to fetch the lanes.
        within = builder.urem(row, INT64(3))
        start = builder.gep(self.data, [builder.mul(builder.sub(row, within), size)])
        shared = _opaque(builder, builder.gep(start, [slots[0]]))
        return [builder.gep(shared, [builder.mul(within, size)])]

    def _load_row(self, axis: int) -> Any:
        cells, machine = self._cells(axis), self.kind.row
        if not self.scattered:
            return self._load(cells[0], machine)
        row = machine(None)
        for lane, cell in enumerate(cells):
            row = self.builder.insert_element(row, self._load(cell, machine.element), INT32(lane))
        return row

    def _parts(self, rows: list[Any]) -> list[tuple[Any, Any]]:
        parts = []
        for axis, row in enumerate(rows):
            for lane, cell in enumerate(self._cells(axis)):
                part = self.builder.extract_element(row, INT32(lane)) if self.scattered else row
                parts.append((cell, part))
        return parts

    def _records(self, later: int = 0) -> list[Any]:
        """A pointer to each lane's vector, or to one so many `later` in its record."""
        builder, cell = self.builder, int(self.kind.element[1:]) // 8  # bytes
        record = INT64(VECTORS * CELLS * cell)
        vector = builder.add(builder.udiv(self.row, INT64(3)), INT64(later))
        check_bounds(self.context, builder, [vector], INT64(VECTORS))
        data = builder.bitcast(self.data, cgutils.voidptr_t)
        start = builder.gep(data, [builder.mul(vector, INT64(CELLS * cell))])
        if self.scattered:
            offsets = self._slots(builder.mul(self.shape[0], record))
        else:
            offsets = [builder.mul(slot, record) for slot in self._slots(self.shape[0])]
        return [builder.gep(start, [offset]) for offset in offsets]

    def _load_records(self, later: int) -> list[Any]:
        machine = ir.VectorType(self.kind.row.element, CELLS)
        loaded = [self._load(record, machine) for record in self._records(later)]
        return self._transposed([self._end_to_end(loaded[k::CELLS]) for k in range(CELLS)])[:3]

    def _record_parts(self, rows: list[Any]) -> list[tuple[Any, Any]]:
        turned = self._transposed([*rows, self.kind.row(None)])
        parts = []
        for lane, record in enumerate(self._records()):
            row, first = turned[lane % CELLS], lane - lane % CELLS
            parts.append((record, self._shuffled(row, row, list(range(first, first + CELLS)))))
        return parts

    def _shuffled(self, a: Any, b: Any, order: list[int]) -> Any:
        return self.builder.shuffle_vector(a, b, ir.VectorType(INT32, len(order))(order))

    def _end_to_end(self, pieces: list[Any]) -> Any:
        while len(pieces) > 1:
            order = list(range(2 * pieces[0].type.count))
            pairs = zip(pieces[::2], pieces[1::2], strict=True)
            pieces = [self._shuffled(a, b, order) for a, b in pairs]
        return pieces[0]

    def _transposed(self, rows: list[Any]) -> list[Any]:
        """Four rows, with each square of four lanes turned about its diagonal."""
        width = self.kind.width

        def mixed(a: Any, b: Any, *square: int) -> Any:
            order = [first + lane for first in range(0, width, CELLS) for lane in square]
            return self._shuffled(a, b, order)

        turned = []
        for lane in (0, 2):
            upper = mixed(rows[0], rows[1], lane, width + lane, lane + 1, width + lane + 1)
            lower = mixed(rows[2], rows[3], lane, width + lane, lane + 1, width + lane + 1)
            turned.append(mixed(upper, lower, 0, 1, width, width + 1))
            turned.append(mixed(upper, lower, 2, 3, width + 2, width + 3))
        return turned
