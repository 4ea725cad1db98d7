package dev.weft.cli.check;

import dev.weft.Request;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.cli.Failure;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a trial's steps at both ends together. Every wait ends at the step's deadline, or once the other end has failed or gone. */
final class Steps implements AutoCloseable {
    private static final String PASSED = "passed";
    private static final String FAILED = "failed";

    final boolean leads;
    final Timing timing;

    private final Control control;
    private final Warnings log = new Warnings();
    private final Set<String> warnings = new LinkedHashSet<>();
    private @Nullable Worker worker;
    private String name = "";
    private Duration limit = Duration.ZERO;
    private long start;

    /** Ends a step that the other end has given up. */
    private static final class AbandonedException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    Steps(Control control, Timing timing, boolean leads) {
        this.control = control;
        this.timing = timing;
        this.leads = leads;
    }

    /** Closes the worker so far, and serves this one from now on. */
    void replaceWorker(Worker next) {
        if (worker != null) {
            worker.close();
        }
        worker = next;
    }

    Worker worker() {
        return Objects.requireNonNull(worker);
    }

    String name() {
        return name;
    }

    /** Returns what both ends have logged so far. */
    List<String> warnings() {
        return List.copyOf(warnings);
    }

    void run(String step, Runnable body) {
        run(step, Duration.ZERO, body);
    }

    /** Runs a step that is meant to take, or may take, some extra time. */
    void run(String step, Duration extra, Runnable body) {
        exchange(step, extra, () -> {
            body.run();
            return new Message();
        });
    }

    /** Runs a step, and returns what the other end's step returned. */
    Message exchange(String step, Supplier<Message> body) {
        return exchange(step, Duration.ZERO, body);
    }

    private Message exchange(String step, Duration extra, Supplier<Message> body) {
        name = step;
        limit = timing.step().plus(extra);
        start = System.nanoTime();
        String problem = "";
        Message result = new Message();
        try {
            result = body.get();
        } catch (AbandonedException _) {
            // The other end's message has the reason.
        } catch (ControlException e) {
            throw e;
        } catch (Failure | WeftException e) {
            problem = Report.oneLine(e);
        } catch (RuntimeException e) {
            problem = e + " at " + (e.getStackTrace().length == 0 ? "an unknown place" : e.getStackTrace()[0]);
        }
        List<String> logged = log.take();
        control.send(Message.of(problem.isEmpty() ? PASSED : FAILED, step, problem)
                .addList(logged)
                .append(result));
        Message reply = control.receive(limit.plus(timing.betweenTrials()), worker);
        boolean passed = reply.text().equals(PASSED);
        String theirStep = reply.text();
        String theirProblem = reply.text();
        if (!theirStep.equals(step) || passed != theirProblem.isEmpty()) {
            throw ControlException.malformed();
        }
        logged.forEach(warning -> warnings.add("here: " + warning));
        reply.list().forEach(warning -> warnings.add("there: " + warning));
        if (!problem.isEmpty() || !passed) {
            throw new StepException(step, problem, theirProblem);
        }
        return reply;
    }

    /** Waits for a request, and throws unless it succeeded. */
    Request await(Request request) {
        if (!awaitDone(request).status().isOk()) {
            throw new WeftException(request.status());
        }
        return request;
    }

    Request awaitDone(Request request) {
        while (!request.awaitDone(Timing.POLL_TIME)) {
            check();
        }
        return request;
    }

    void await(BooleanSupplier condition) {
        while (!worker().await(condition, Timing.POLL_TIME)) {
            check();
        }
    }

    /** A loop that may never have to wait calls this now and then. */
    void check() {
        Message message = control.peek();
        if (message != null && message.startsWith(FAILED)) {
            throw new AbandonedException();
        }
        if (System.nanoTime() - start > limit.toNanos()) {
            throw new Failure("timed out: the step did not finish in " + Timing.describe(limit));
        }
    }

    @Override
    public void close() {
        log.close();
    }
}
