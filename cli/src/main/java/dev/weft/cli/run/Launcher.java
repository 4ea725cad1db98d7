package dev.weft.cli.run;

import dev.weft.cli.Failure;
import dev.weft.cli.Pinning;
import dev.weft.collectives.Bootstrap;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Starts the ranks of a job on this machine, and sees them to their end. It takes every new child of this process for the job's. */
public final class Launcher {
    /** How long the others may take to notice a failure, and print their own error. */
    private static final Duration GRACE = Duration.ofSeconds(2);

    private static final Duration REAP_INTERVAL = Duration.ofSeconds(5);
    private static final Duration OUTPUT_TIME = Duration.ofSeconds(2);

    /** The JDK, like a shell, adds this to the number of the signal that has ended a process. */
    private static final int SIGNAL_BASE = 128;

    private static final int LAST_SIGNAL = 64;

    /**
     * What to start.
     *
     * @param processors those to share out among the ranks, or none
     * @param keepsGoing whether the others go on when a rank fails
     * @param labelsOutput whether standard output is labelled, as standard error always is
     */
    public record Job(
            List<String> command, int ranks, List<Integer> processors, boolean keepsGoing, boolean labelsOutput) {}

    private record Exit(int rank, int status) {
        String describe() {
            boolean signalled = status > SIGNAL_BASE && status <= SIGNAL_BASE + LAST_SIGNAL;
            return "rank " + rank + " failed with status " + status
                    + (signalled ? " (signal " + (status - SIGNAL_BASE) + ")" : "");
        }
    }

    private final Job job;
    private final Consumer<String> messages;
    private final Descendants descendants = new Descendants();
    private final List<LineRelay> relays = new ArrayList<>();
    private final BlockingQueue<Exit> exits = new LinkedBlockingQueue<>();
    private final List<Exit> failures = new ArrayList<>();
    private final CountDownLatch outputEnded = new CountDownLatch(1);
    private int running;
    private volatile boolean terminated;

    private Launcher(Job job, Consumer<String> messages) {
        this.job = job;
        this.messages = messages;
    }

    /** Throws unless the option's value is a possible number of ranks. */
    public static void checkCount(String option, int ranks) {
        if (ranks < 1 || ranks > Bootstrap.MAX_SIZE) {
            throw new Failure(option + " must be from 1 to " + Bootstrap.MAX_SIZE + ", not " + ranks);
        }
    }

    /** Runs a job, and returns the status of the first rank that failed, or 0. */
    public static int run(Job job, Consumer<String> messages) throws IOException, InterruptedException {
        // Rejects a wrong processor before any rank has started.
        Pinning.run(job.processors(), () -> {});
        return new Launcher(job, messages).run(new RankEnvironment(job.ranks()));
    }

    private int run(RankEnvironment environment) throws InterruptedException {
        Runtime.getRuntime().addShutdownHook(new Thread(this::terminate, "stop the ranks"));
        try {
            for (int rank = 0; rank < job.ranks(); rank++) {
                start(rank, environment);
            }
            supervise();
        } finally {
            descendants.stop();
            for (LineRelay relay : relays) {
                relay.finish(OUTPUT_TIME);
            }
            outputEnded.countDown();
        }
        if (failures.isEmpty()) {
            return 0;
        }
        if (!job.keepsGoing()) {
            // Only now, so that it comes last, and so that a stalled reader cannot keep the ranks from being stopped.
            tell(failures.getFirst().describe() + describeOthers());
        }
        return failures.getFirst().status();
    }

    private void start(int rank, RankEnvironment environment) {
        ProcessBuilder builder =
                new ProcessBuilder(job.command()).redirectInput(rank == 0 ? Redirect.INHERIT : Redirect.PIPE);
        builder.environment().putAll(environment.of(rank));
        List<Process> started = new ArrayList<>();
        // A process inherits the processors of the thread that starts it.
        Pinning.run(Pinning.share(job.processors(), rank, job.ranks()), () -> started.add(start(builder)));
        Process process = started.getFirst();
        running++;
        String label = "[" + rank + "] ";
        relay(process.getInputStream(), System.out, job.labelsOutput() ? label : "");
        relay(process.getErrorStream(), System.err, label);
        Thread.ofPlatform().name("wait " + label).daemon().start(() -> awaitExit(rank, process));
    }

    private Process start(ProcessBuilder builder) {
        try {
            Process process = descendants.start(builder);
            process.getOutputStream().close();
            return process;
        } catch (IOException e) {
            String program = job.command().getFirst();
            String hint = program.matches("(\\w+\\.)*\\p{Lu}\\w*") ? "; a class name needs -cp" : "";
            String reason =
                    String.valueOf(Objects.requireNonNullElse(e.getCause(), e).getMessage());
            throw new Failure("cannot start " + program + ": " + reason.strip() + hint, e);
        }
    }

    private void relay(InputStream source, PrintStream target, String label) {
        LineRelay relay = new LineRelay(source, target, label);
        relays.add(relay);
        relay.start();
    }

    private void awaitExit(int rank, Process process) {
        try {
            exits.add(new Exit(rank, process.waitFor()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns when all ranks have ended, or have had their grace after a failure. */
    private void supervise() throws InterruptedException {
        while (running > 0 && (failures.isEmpty() || job.keepsGoing())) {
            if (!takeExit(REAP_INTERVAL.toNanos())) {
                descendants.reap();
            }
        }
        long deadline = System.nanoTime() + GRACE.toNanos();
        boolean inTime = true;
        while (running > 0 && inTime) {
            inTime = takeExit(deadline - System.nanoTime());
        }
    }

    private boolean takeExit(long timeoutNanos) throws InterruptedException {
        Exit exit = exits.poll(timeoutNanos, TimeUnit.NANOSECONDS);
        if (exit == null) {
            return false;
        }
        running--;
        if (exit.status() != 0) {
            failures.add(exit);
            if (job.keepsGoing()) {
                tell(exit.describe());
            }
        }
        return true;
    }

    private String describeOthers() {
        int later = failures.size() - 1;
        return (later > 0 ? "; " + later + " more failed after it" : "")
                + (running > 0 ? "; stopped " + running + " still running" : "");
    }

    private void tell(String message) {
        // Ranks that end because this process is terminated have not failed.
        if (!terminated) {
            synchronized (LineRelay.WRITING) {
                messages.accept(message);
            }
        }
    }

    private void terminate() {
        if (outputEnded.getCount() == 0) {
            return;
        }
        terminated = true;
        descendants.stop();
        try {
            // The ranks' last words are worth a short wait, but their reader may have stalled.
            boolean _ = outputEnded.await(OUTPUT_TIME.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
