package dev.weft.cli.perftest;

import java.util.List;
import java.util.Optional;

/**
 * One test of a run.
 *
 * @param names its name in each batch file
 * @param transport the transport to use instead of those in {@code UCX_TLS}
 */
record Case(List<String> names, Parameters parameters, Optional<String> transport) {
    Case(List<String> names, Parameters parameters) {
        this(names, parameters, Optional.empty());
    }

    String name() {
        return String.join("/", names);
    }
}
