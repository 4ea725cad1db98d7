package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Transport;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** libfabric's fi_pingpong, with each provider's own kind of endpoint. It reports a mean, where others give a median. */
public final class Libfabric implements Contender {
    private static final String PROGRAM = "fi_pingpong";
    private static final long LARGEST = 4 << 20;

    @Override
    public String name() {
        return "libfabric";
    }

    @Override
    public boolean runs(Workload workload) {
        return workload.test().equals(Workload.PING_PONG) && workload.size() <= LARGEST;
    }

    @Override
    public boolean sweepsSizes() {
        return true;
    }

    @Override
    public Optional<String> lack() {
        return Rig.isOnPath(PROGRAM) ? Optional.empty() : Optional.of(PROGRAM + ": install the package libfabric-bin");
    }

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        int port = Rig.freePort();
        List<String> server = command(workload, rig, rig.serverProcessor());
        server.addAll(List.of("-B", String.valueOf(port)));
        List<String> client = command(workload, rig, rig.clientProcessor());
        client.addAll(List.of("-P", String.valueOf(port), Rig.HOST));
        return parse(rig.runPair(Map.of(), server, port, () -> client));
    }

    /** The last line ends with the microseconds for one transfer, and then the transfers in one. */
    static Measurement parse(String output) throws IOException {
        List<String> words = List.of(output.strip().split("\\s+", -1));
        if (!output.contains("usec/xfer") || !words.get(words.size() - 2).matches("[\\d.]+")) {
            throw new IOException("there is no figure in:\n" + output.indent(4));
        }
        return new Measurement(Double.parseDouble(words.get(words.size() - 2)) * 1000);
    }

    private static List<String> command(Workload workload, Rig rig, int processor) {
        List<String> command = new ArrayList<>(List.of("taskset", "-c", String.valueOf(processor), PROGRAM));
        command.addAll(
                workload.transport() == Transport.SHM
                        ? List.of("-p", "shm", "-e", "rdm")
                        : List.of("-p", "tcp", "-e", "msg"));
        command.addAll(List.of("-S", String.valueOf(workload.size())));
        command.addAll(List.of("-I", String.valueOf(workload.iterations(rig.seconds()))));
        return command;
    }
}
