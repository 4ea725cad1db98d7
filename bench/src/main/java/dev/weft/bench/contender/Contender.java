package dev.weft.bench.contender;

import java.io.IOException;
import java.nio.file.Path;

/** One side of a comparison. */
public interface Contender {
    String name();

    /** Starts fresh processes for one run, and does not wait for them. */
    Instance start(Workload measured, Testbed testbed) throws IOException, InterruptedException;

    /** Ends whatever it has kept from one run of a suite to the next. */
    default void finish() {}

    /** Returns the same programs on the Weft that was built in another checkout. */
    default Contender withBuild(String name, Path checkout) throws IOException {
        throw new IllegalArgumentException("this suite cannot run on another commit");
    }
}
