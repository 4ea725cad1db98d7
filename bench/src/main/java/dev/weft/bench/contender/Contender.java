package dev.weft.bench.contender;

import java.io.IOException;
import java.nio.file.Path;

/** One side of a comparison. */
public interface Contender {
    String name();

    /** Precedes each run, while no contender's processes are starting. */
    default void prepare(Workload measured, Testbed testbed) throws IOException, InterruptedException {}

    /** Starts fresh processes for one run, and does not wait for them. */
    Instance start(Workload measured, Testbed testbed) throws IOException, InterruptedException;

    /** Returns which of its configurations it has chosen for a workload, or an empty string if it has only one. */
    default String choiceFor(Workload measured) {
        return "";
    }

    /** Ends whatever it has kept from one run of a suite to the next. */
    default void finish() {}

    /** Returns the same programs on the Weft that was built in another checkout. */
    default Contender withBuild(String name, Path checkout) throws IOException {
        throw new IllegalArgumentException("this suite cannot run on another commit");
    }
}
