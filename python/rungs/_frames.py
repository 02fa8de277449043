"""Takes only the columns that a call reads from a pandas or Polars frame, or a mapping.

Those libraries' own Arrow export converts every column, fails on one that holds arbitrary
objects, and in pandas needs pyarrow. Neither is imported here: a frame is known by its class.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

# A column becomes Python's values this many at a time, so that memory stays flat.
_SLICE_ROWS = 8192


def _is_pandas(frame: object) -> bool:
    # On the class, since a frame also has an attribute for each of its columns.
    return hasattr(type(frame), "iloc") and hasattr(type(frame), "columns")


def _is_lazy(frame: object) -> bool:
    return hasattr(type(frame), "collect_batches")


def _is_column(value: object) -> bool:
    """A sequence, or an array of NumPy, pandas, Polars or pyarrow."""
    is_array = hasattr(value, "__array__") and hasattr(value, "__len__")
    return (is_array or isinstance(value, Sequence)) and not isinstance(value, str | bytes)


def _named_levels(frame: Any) -> list[Any]:
    """The parts of a pandas index that stand for columns, as after `set_index("date")`."""
    return [name for name in frame.index.names if name is not None and name not in frame.columns]


def headings(frame: Any) -> list[str] | None:
    """The names of a frame's columns, or `None` for any other kind of value."""
    if isinstance(frame, Mapping):
        # One value decides, since a lazy mapping decodes each column that is looked at. A mapping
        # whose keys are pairs is an iterable of those pairs.
        first = next(iter(frame), ())
        is_table = not isinstance(first, tuple) and _is_column(frame[first])
        return [str(name) for name in frame] if is_table else None
    if _is_lazy(frame):
        return list(frame.collect_schema())
    if _is_pandas(frame):
        return [str(name) for name in [*frame.columns, *_named_levels(frame)]]
    return frame.columns if hasattr(type(frame), "get_columns") else None


def select(frame: Any, positions: list[int]) -> object:
    """The columns at these positions among the `headings`: as an Arrow stream, or as tuples."""
    # Where a call reads no column, the first still gives the number of rows.
    positions = positions or [0][: len(headings(frame) or [])]
    if isinstance(frame, Mapping):
        names = list(frame)
        return _rows([_checked(names[at], frame[names[at]]) for at in positions])
    # One column may be selected twice, and Polars refuses two of one name.
    if _is_lazy(frame):
        nth = sys.modules["polars"].nth
        return frame.select(
            nth(at).alias(str(new)) for new, at in enumerate(positions)
        ).collect_batches()
    if not _is_pandas(frame):
        return type(frame)({str(new): frame.to_series(at) for new, at in enumerate(positions)})
    width, levels = len(frame.columns), _named_levels(frame)
    columns = [
        frame.iloc[:, at] if at < width else frame.index.to_frame()[levels[at - width]]
        for at in positions
    ]
    is_arrow = all(getattr(column.dtype, "storage", None) == "pyarrow" for column in columns)
    if is_arrow and hasattr(frame, "__arrow_c_stream__"):
        return type(frame)({str(at): column.array for at, column in enumerate(columns)})
    return _rows(columns)


def _checked(name: object, column: Any) -> Any:
    if not _is_column(column):
        raise TypeError(f"{name}: give a column, not {type(column).__name__}")
    return column


def _rows(columns: list[Any]) -> Iterator[tuple[object, ...]]:
    if len(set(map(len, columns))) > 1:
        raise ValueError("the columns differ in length")
    return zip(*map(_items, columns), strict=True)


def _items(column: Any) -> Iterable[object]:
    """A column's values as Python's own."""
    parts = (slice(at, at + _SLICE_ROWS) for at in range(0, len(column), _SLICE_ROWS))
    if hasattr(column, "iloc"):
        return chain.from_iterable(_values(column.iloc[part]) for part in parts)
    for to_list in "to_pylist", "to_list":  # pyarrow's and Polars'
        if hasattr(column, to_list):
            return chain.from_iterable(getattr(column[part], to_list)() for part in parts)
    values: Iterable[object] = column
    return values


def _values(column: Any) -> list[object]:
    """A pandas column as a list, with `None` for each of pandas' kinds of null."""
    values: list[object] = column.tolist()
    for row in column.isna().to_numpy().nonzero()[0]:
        values[row] = None
    return values
