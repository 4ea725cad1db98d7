package dev.weft.bench.contender;

import dev.weft.bench.model.Measurement;
import dev.weft.bench.model.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A program that takes ucx_perftest's flags. Each gets the same flags, batch file and variables. */
abstract class Perftest implements Contender {
    private static final int COLUMNS = 9;
    private static final int MEDIAN_LATENCY = 2;
    private static final int OVERALL_BANDWIDTH = 6;
    private static final int OVERALL_RATE = 8;

    /** Returns the start of the command line. */
    abstract List<String> program(Rig rig);

    Map<String, String> tuning() {
        return Map.of();
    }

    @Override
    public boolean runs(Workload workload) {
        return workload.test().matches("(tag|ucp|stream)_\\w+");
    }

    @Override
    public boolean sweepsSizes() {
        return true;
    }

    @Override
    public Measurement measure(Workload workload, Rig rig) throws IOException, InterruptedException {
        return measure(List.of(workload), rig).getFirst();
    }

    @Override
    public List<Measurement> measure(List<Workload> workloads, Rig rig) throws IOException, InterruptedException {
        Path batch = Files.write(
                rig.scratch().resolve("batch"),
                workloads.stream()
                        .map(each -> each.id() + " -t " + each.test() + " -s " + each.size() + " -n "
                                + each.iterations(rig.seconds()))
                        .toList());
        Map<String, String> environment =
                new HashMap<>(workloads.getFirst().transport().environment());
        environment.putAll(tuning());
        int port = Rig.freePort();
        List<String> client = command(rig, batch, port, rig.clientProcessor());
        client.addAll(List.of("-f", "-v", Rig.HOST));
        String output = rig.runPair(environment, command(rig, batch, port, rig.serverProcessor()), port, () -> client);
        List<Measurement> measurements = new ArrayList<>();
        for (Workload workload : workloads) {
            measurements.add(parse(workload, output));
        }
        return measurements;
    }

    static Measurement parse(Workload workload, String csv) throws IOException {
        String[] row = csv.lines()
                .map(line -> line.split(",", -1))
                .filter(cells -> cells.length == COLUMNS && cells[0].equals(workload.id()))
                .findFirst()
                .orElseThrow(
                        () -> new IOException("there is no figure for " + workload.id() + " in:\n" + csv.indent(4)));
        if (workload.isPingPong()) {
            return new Measurement(Double.parseDouble(row[MEDIAN_LATENCY]) * 1000);
        }
        // Both columns are rounded, so take the one with more digits.
        double rate = Double.parseDouble(row[OVERALL_RATE]);
        double bandwidth = Double.parseDouble(row[OVERALL_BANDWIDTH]);
        return new Measurement(
                1e9 / (rate > bandwidth * 100 ? rate : bandwidth * (1 << 20) / (double) workload.size()));
    }

    private List<String> command(Rig rig, Path batch, int port, int processor) {
        List<String> command = new ArrayList<>(program(rig));
        command.addAll(List.of("-b", batch.toString(), "-p", String.valueOf(port), "-c", String.valueOf(processor)));
        return command;
    }
}
