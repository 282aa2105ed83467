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


def in_turns(own, other, seconds=4.0):
    """The median processor times of both, and the other's result. Turns cancel the machine's drift."""
    own_times, other_times = [], []
    while sum(other_times) < seconds and len(other_times) < 15:
        other_time, result = timed(other, 0.1, time.process_time)
        other_times.append(other_time)
        own_times.append(timed(own, max(0.1, min(other_time, 1)), time.process_time)[0])
    return statistics.median(own_times), statistics.median(other_times), result


def against_target(ratio, target):
    """The cells for a ratio and its target, which may be None."""
    if target is None:
        return f"{ratio:.1f} × | "
    return f"{ratio:.1f} × | {target} ×, {'met' if ratio >= target else 'NOT met'}"
