package dev.weft.bench.pipe;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;

/** Pins a measuring thread. The JIT's and the library's own threads stay free, as with {@code weft perftest -c}. */
public final class Pinning {
    private Pinning() {}

    public static void pinThisThread(int processor) throws IOException, InterruptedException {
        String thread = String.valueOf(
                Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName());
        Process taskset = new ProcessBuilder("taskset", "-pc", String.valueOf(processor), thread)
                .redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.INHERIT)
                .start();
        if (taskset.waitFor() != 0) {
            throw new IOException("cannot pin to processor " + processor);
        }
    }

    /** Pins an executor's only thread, and returns its id. */
    public static long pinThreadOf(ExecutorService executor, int processor)
            throws InterruptedException, ExecutionException {
        return executor.submit(() -> {
                    pinThisThread(processor);
                    return Thread.currentThread().threadId();
                })
                .get();
    }
}
