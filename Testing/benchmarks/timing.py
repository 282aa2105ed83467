import statistics
import time


def timed(work, seconds=3.0):
    """The median time and the result. A run that takes longer than `seconds` is not repeated."""
    times = []
    while sum(times) < seconds and len(times) < 200:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times), result
