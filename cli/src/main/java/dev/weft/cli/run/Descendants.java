package dev.weft.cli.run;

import dev.weft.cli.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The ranks' processes, and all that those have started. Any thread may stop them. */
final class Descendants {
    private static final Duration TERMINATION_TIME = Duration.ofSeconds(2);
    private static final Duration KILL_TIME = Duration.ofSeconds(5);
    private static final Duration POLL_TIME = Duration.ofMillis(20);

    /** A shell leaves this process children of its own, such as the tee of {@code > >(tee log)}. */
    private final List<ProcessHandle> strangers =
            ProcessHandle.current().children().toList();

    private final Set<ProcessHandle> ranks = new HashSet<>();

    /** Those found so far, which stay known where an orphan cannot be adopted. */
    private final Set<ProcessHandle> found = new HashSet<>();

    private boolean stopped;

    Descendants() {
        Orphans.adopt();
    }

    synchronized Process start(ProcessBuilder builder) throws IOException {
        if (stopped) {
            throw new Failure("terminated while the ranks were starting");
        }
        Process process = builder.start();
        ranks.add(process.toHandle());
        return process;
    }

    /** Removes the orphans that have ended. */
    synchronized void reap() {
        children().filter(child -> !ranks.contains(child)).forEach(Orphans::reap);
    }

    /** Asks them all to end, and kills those that do not. */
    synchronized void stop() {
        stopped = true;
        signalUntilGone(ProcessHandle::destroy, TERMINATION_TIME);
        signalUntilGone(ProcessHandle::destroyForcibly, KILL_TIME);
    }

    /** Looks again and again, because a process may start another while it is being stopped. */
    private void signalUntilGone(Consumer<ProcessHandle> signal, Duration limit) {
        Set<ProcessHandle> signalled = new HashSet<>();
        long start = System.nanoTime();
        while (findAlive() && System.nanoTime() - start < limit.toNanos()) {
            // The ranks come first, or a shell would go on to its next command when its child ends.
            Stream.concat(ranks.stream(), found.stream()).filter(signalled::add).forEach(signal);
            LockSupport.parkNanos(POLL_TIME.toNanos());
        }
    }

    private boolean findAlive() {
        reap();
        children().forEach(child -> {
            found.add(child);
            child.descendants().forEach(found::add);
        });
        found.removeIf(process -> !process.isAlive());
        return !found.isEmpty();
    }

    private Stream<ProcessHandle> children() {
        return ProcessHandle.current().children().filter(child -> !strangers.contains(child));
    }
}
