package dev.weft.bench.peer;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The main loop of a child process: each line of standard input is a command, and gets one line of answer. */
final class Commands {
    static final String DONE = "done";

    interface Handler {
        String answer(List<String> words) throws Exception;
    }

    private Commands() {}

    /** Makes the process end if any thread throws, or if its parent dies while it spins. */
    static void exitOnFailure() {
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> fail(failure));
        var _ = ProcessHandle.current().parent().orElseThrow().onExit().thenRun(() -> System.exit(1));
    }

    static void run(Handler handler) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(handler.answer(List.of(line.split(" ", -1))));
        }
        System.exit(0);
    }

    /** Ends the process, from any thread. */
    static void fail(Throwable failure) {
        failure.printStackTrace(System.err);
        Runtime.getRuntime().halt(1);
    }
}
