package dev.weft.bench.traffic;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** How a program is directed: each line of standard input is a command, and gets one line of answer. */
final class Commands {
    interface Handler {
        Object answer(String command, List<String> arguments) throws Exception;
    }

    interface Program {
        Handler start() throws Exception;
    }

    private Commands() {}

    /** Runs a program until its input ends, which it does at the latest when the parent dies. */
    static void run(Program program) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> fail(failure));
        // A handler may spin for ever on a peer that has gone, and would then never see the end of its input.
        var _ = ProcessHandle.current().parent().orElseThrow().onExit().thenRun(() -> System.exit(1));
        Handler handler = program.start();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            List<String> words = List.of(line.split(" ", -1));
            System.out.println(handler.answer(words.getFirst(), words.subList(1, words.size())));
        }
        System.exit(0);
    }

    /** Ends the program, from any thread. */
    static void fail(Throwable failure) {
        failure.printStackTrace(System.err);
        Runtime.getRuntime().halt(1);
    }
}
