"""Threads over fixed pieces of work.

BLAS stays on one thread and the pieces never depend on the number of workers, so that every sum is
taken in the same order and results are the same on any number of cores.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice

from threadpoolctl import threadpool_limits

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@contextmanager
def workers(count: int) -> Iterator[None]:
    with threadpool_limits(1), ThreadPoolExecutor(count) as pool:
        token = _pool.set(pool if count > 1 else None)
        try:
            yield
        finally:
            _pool.reset(token)


def each[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map in order. A call from inside a worker runs in that worker."""
    pool = _pool.get()
    return list(pool.map(function, items) if pool else map(function, items))


def batches[Item](items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def stream[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Like `each`, but with few items in memory at a time."""
    for batch in batches(items, 32):
        yield from each(function, batch)


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
