package dev.weft.bench.pipe;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Both ends spin, so on two processors the JIT gets its time only when they rest. */
public final class JitWatch {
    /** Longer than the 10 ms in which the kernel counts processor time. */
    private static final Duration PAUSE = Duration.ofMillis(20);

    private static final int MOST_PAUSES = 25;

    /** The code between the rounds is compiled too, bit by bit. */
    private static final long QUIET_MILLIS = 5;

    private long compiledMillis;

    /** Sleeps until this JVM is idle, and tells whether it has compiled next to nothing since the last time. */
    public boolean rest() {
        for (int pauses = 0; pauses < MOST_PAUSES; pauses++) {
            Duration before = processorTime();
            LockSupport.parkNanos(PAUSE.toNanos());
            if (processorTime().equals(before)) {
                break;
            }
        }
        long before = compiledMillis;
        compiledMillis = ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
        return compiledMillis - before <= QUIET_MILLIS;
    }

    private static Duration processorTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }
}
