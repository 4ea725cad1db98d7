package dev.weft.cli.perftest;

import dev.weft.cli.Failure;
import java.util.List;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** Refuses what a collective test cannot do, before any rank is kept waiting. */
final class CollectiveOptions {
    private static final List<String> FITTING =
            List.of("--ranks", "-t", "-s", "-n", "-w", "-R", "-c", "-f", "-v", "-N", "--verify", "--buffers");

    private static final List<String> FOR_DATA = List.of("-s", "--verify", "--buffers");

    private CollectiveOptions() {}

    static void check(Collective test, Parameters parameters, ParseResult given) {
        if (!given.matchedPositionals().isEmpty()) {
            throw new Failure(test.label() + " takes no host; across hosts, start it under mpirun, srun or torchrun");
        }
        for (OptionSpec option : given.matchedOptions()) {
            String name = option.longestName();
            if (!FITTING.contains(name) && !name.equals(CollectiveSession.LAUNCHED_BY)) {
                throw new Failure(
                        name + " does not apply to a collective test, which takes " + String.join(", ", FITTING));
            }
            if (test == Collective.BARRIER && FOR_DATA.contains(name)) {
                throw new Failure("a barrier carries no data; leave out " + name);
            }
        }
        parameters.rangeObstacle().ifPresent(obstacle -> {
            throw new Failure(obstacle);
        });
        if (parameters.sizes.size() > 1) {
            throw new Failure(test.label() + " takes one size, not a list of pieces");
        }
        if (test.reduces() && parameters.length() % Integer.BYTES != 0) {
            throw new Failure(
                    test.label() + " sums 32-bit integers, so -s must be a multiple of 4, not " + parameters.length());
        }
    }
}
