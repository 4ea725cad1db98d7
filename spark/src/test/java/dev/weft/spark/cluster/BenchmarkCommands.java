package dev.weft.spark.cluster;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How a driver talks to {@code bin/bench}. A line of its input is an operation, a size and a number of turns. It
 * answers with the last turn's figures, as a line of {@code key=number}s. The line {@code totals} asks for the bytes
 * that have gone through Weft.
 */
abstract class BenchmarkCommands {
    /** Linux reports processor time in steps of 10 ms. */
    private static final long IDLE_CHECK_MILLIS = 30;

    /** Returns the figures, in nanoseconds. */
    abstract Map<String, Long> takeTurn(String operation, long size) throws TimeoutException, IOException;

    abstract long bytesThroughWeft();

    /** Returns at the end of the input. */
    final void serve() throws TimeoutException, IOException, InterruptedException {
        for (String line = IO.readln(); line != null; line = IO.readln()) {
            Map<String, Long> answer = answer(line.split(" ", -1));
            awaitIdle();
            IO.println(answer.entrySet().stream().map(Object::toString).collect(Collectors.joining(" ")));
        }
    }

    private Map<String, Long> answer(String[] words) throws TimeoutException, IOException {
        if (words[0].equals("totals")) {
            return Map.of("bytesThroughWeft", bytesThroughWeft());
        }
        long size = Long.parseLong(words[1]);
        for (int turn = Integer.parseInt(words[2]); turn > 1; turn--) {
            takeTurn(words[0], size);
        }
        return takeTurn(words[0], size);
    }

    /** The JIT goes on after a job, and would take a processor from the other contender's turn. */
    private static void awaitIdle() throws InterruptedException {
        List<ProcessHandle> processes = Stream.concat(
                        Stream.of(ProcessHandle.current()),
                        ProcessHandle.current().children())
                .toList();
        long used = processorMillis(processes);
        long before;
        do {
            before = used;
            Thread.sleep(IDLE_CHECK_MILLIS);
            used = processorMillis(processes);
        } while (used - before > IDLE_CHECK_MILLIS / 2);
    }

    private static long processorMillis(List<ProcessHandle> processes) {
        return processes.stream()
                .mapToLong(each -> each.info().totalCpuDuration().orElseThrow().toMillis())
                .sum();
    }
}
