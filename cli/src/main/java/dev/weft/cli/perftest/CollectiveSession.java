package dev.weft.cli.perftest;

import dev.weft.Context;
import dev.weft.cli.Failure;
import dev.weft.cli.Pinning;
import dev.weft.collectives.Bootstrap;
import dev.weft.collectives.Group;
import java.lang.foreign.Arena;
import java.util.List;

/** One rank of a collective test: it joins the others, warms up and measures. */
final class CollectiveSession {
    /** Tells a rank of {@code --ranks} its launcher's process id. */
    static final String LAUNCHED_BY = "--launched-by";

    private final Collective test;
    private final Parameters parameters;
    private final Bootstrap bootstrap;
    private final Report report;

    /** Only rank 0 uses the report. */
    CollectiveSession(Collective test, Parameters parameters, Bootstrap bootstrap, Report report) {
        this.test = test;
        this.parameters = parameters;
        this.bootstrap = bootstrap;
        this.report = bootstrap.rank() == 0 ? report : new Report() {};
    }

    /** Ends this process with its launcher, which cannot stop it when it is killed. */
    static void endWith(long launcher) {
        Runnable end = () -> Runtime.getRuntime().halt(1);
        ProcessHandle.of(launcher)
                .ifPresentOrElse(
                        process -> {
                            var _ = process.onExit().thenRun(end);
                        },
                        end);
    }

    /** Runs the test on this rank's share of the processors. */
    void run(List<Integer> processors) {
        try (Arena arena = Arena.ofShared();
                Context context = Context.open();
                Group group = Group.join(context, bootstrap)) {
            Buffers buffers = new Buffers(parameters.buffers, context, arena);
            try {
                Pinning.run(Pinning.share(processors, group.rank(), group.size()), () -> measure(group, buffers));
            } catch (RuntimeException | Error e) {
                // Closing would wait for the others.
                group.abort();
                throw e;
            }
        } catch (OutOfMemoryError e) {
            throw new Failure("there is no memory for blocks of " + parameters.length() + " bytes", e);
        }
    }

    private void measure(Group group, Buffers buffers) {
        GroupVote vote = new GroupVote(group);
        if (!vote.isUnanimous(parameters.digest())) {
            throw new Failure("the ranks differ in -t, -s, -n, -w or --verify; give them all the same");
        }
        CollectiveRunner runner = new CollectiveRunner(group, test, parameters, buffers);
        Case only = new Case(List.of(), parameters);
        report.begin();
        long iterations =
                new WarmUp(parameters, count -> runner.run(count, _ -> {}).overallNanos(), vote).run(true);
        report.endCase(only, List.of(runner.run(iterations, result -> report.interim(only, 0, result))));
    }
}
