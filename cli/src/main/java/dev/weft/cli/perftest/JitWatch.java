package dev.weft.cli.perftest;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Tells, between warm-up rounds, whether the JIT has settled, and leaves it the processors while it is at work. */
final class JitWatch {
    /** Longer than the 10 ms in which the kernel counts processor time. */
    private static final Duration PAUSE = Duration.ofMillis(25);

    private static final int MOST_PAUSES = 20;
    private static final int QUIET_ROUNDS = 4;

    /** The control code between the rounds is compiled too, bit by bit, and that does not count. */
    private static final long QUIET_MILLIS = 8;

    private long compiledMillis = compilationMillis();
    private int quietRounds;

    boolean isSettled() {
        // Compilation time is counted only when a method is done, so first let the current one finish.
        for (int pauses = 0; pauses < MOST_PAUSES; pauses++) {
            Duration before = processorTime();
            LockSupport.parkNanos(PAUSE.toNanos());
            if (processorTime().equals(before)) {
                break;
            }
        }
        long millis = compilationMillis();
        quietRounds = millis - compiledMillis <= QUIET_MILLIS ? quietRounds + 1 : 0;
        compiledMillis = millis;
        return quietRounds >= QUIET_ROUNDS;
    }

    private static Duration processorTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
    }

    private static long compilationMillis() {
        CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
        return compiler != null && compiler.isCompilationTimeMonitoringSupported()
                ? compiler.getTotalCompilationTime()
                : 0;
    }
}
