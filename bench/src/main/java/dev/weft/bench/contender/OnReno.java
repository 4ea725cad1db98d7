package dev.weft.bench.contender;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A contender whose sockets use Reno, which Weft on Linux chooses for loopback itself. It changes the default of the
 * benchmark's own network namespace until its suite ends.
 */
public final class OnReno implements Contender {
    private static final Path DEFAULT = Path.of("/proc/sys/net/ipv4/tcp_congestion_control");

    private final Contender programs;
    private @Nullable String before;

    public OnReno(Contender programs) {
        this.programs = programs;
    }

    @Override
    public String name() {
        return programs.name();
    }

    @Override
    public Instance start(Workload measured, Testbed testbed) throws IOException, InterruptedException {
        if (before == null) {
            before = Files.readAllLines(DEFAULT).getFirst();
            Files.writeString(DEFAULT, "reno");
        }
        return programs.start(measured, testbed);
    }

    @Override
    public void finish() {
        try {
            if (before != null) {
                Files.writeString(DEFAULT, before);
                before = null;
            }
        } catch (IOException refused) {
            throw new UncheckedIOException(refused);
        }
    }
}
