package dev.weft.internal.os;

import dev.weft.WeftException;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.MemorySegment;

/** A descriptor that becomes readable on request (an eventfd) or after a delay (a timerfd), until it is cleared. */
public final class Signal {
    private static final int CLOCK_MONOTONIC = 1;
    private static final MemorySegment EVENTFD = Libc.function("eventfd");
    private static final MemorySegment TIMER_CREATE = Libc.function("timerfd_create");
    private static final MemorySegment TIMER_SET = Libc.function("timerfd_settime");

    private final Scratch memory = Scratch.of(2 * Long.BYTES + 2 * Timespec.LENGTH);
    private final long one = memory.address();
    private final long count = one + Long.BYTES;
    private final long schedule = count + Long.BYTES;
    private final int descriptor;

    private Signal(MemorySegment create, int argument, String name) {
        descriptor = Libc.callInt(create, argument, Descriptors.NONBLOCKING_PRIVATE, 0, 0, 0);
        if (descriptor < 0) {
            memory.close();
            throw new WeftException(Errno.status("cannot create " + name, descriptor));
        }
        Memory.putLong(one, 1);
    }

    /** Makes one for {@link #raise()}. */
    public static Signal event() {
        return new Signal(EVENTFD, 0, "an eventfd");
    }

    /** Makes one for {@link #raiseAfter}. */
    public static Signal timer() {
        return new Signal(TIMER_CREATE, CLOCK_MONOTONIC, "a timerfd");
    }

    public int descriptor() {
        return descriptor;
    }

    public void raise() {
        Descriptors.write(descriptor, one, Long.BYTES);
    }

    /** Clears the timer and starts it again. A delay of 0 stops it. */
    public void raiseAfter(long delayNanos) {
        Timespec.put(schedule + Timespec.LENGTH, delayNanos);
        Libc.callInt(TIMER_SET, descriptor, 0, schedule, 0, 0);
    }

    public void clear() {
        Descriptors.read(descriptor, count, Long.BYTES);
    }

    public void close() {
        Descriptors.close(descriptor);
        memory.close();
    }
}
