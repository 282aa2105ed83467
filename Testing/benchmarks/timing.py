import statistics
import time


def timed(work, seconds=3.0, clock=time.perf_counter):
    """The median time and the result. A run that takes longer than `seconds` is not repeated."""
    times = []
    while sum(times) < seconds and len(times) < 200:
        start = clock()
        result = work()
        times.append(clock() - start)
    return statistics.median(times[1:] or times), result


def processor_time(work, seconds=3.0):
    """As `timed`. It counts every thread's time, and none that the machine gives to other programs."""
    return timed(work, seconds, time.process_time)


def against_target(ratio, target):
    """The cells for a ratio and its target, which may be None."""
    if target is None:
        return f"{ratio:.1f} × | "
    return f"{ratio:.1f} × | {target} ×, {'met' if ratio >= target else 'NOT met'}"
