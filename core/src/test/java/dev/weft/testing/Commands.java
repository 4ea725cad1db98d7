package dev.weft.testing;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;

/** Runs programs for tests. A program that is missing or fails makes the test fail. */
public final class Commands {
    private Commands() {}

    /** Runs a command to its end and returns what it printed. */
    public static String run(List<String> command) {
        Process process = start(new ProcessBuilder(command).redirectErrorStream(true));
        String output = uninterrupted(() -> {
            process.getOutputStream().close();
            return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        });
        int code = uninterrupted(process::waitFor);
        if (code != 0) {
            throw new AssertionError(String.join(" ", command) + " ended with " + code + ":\n" + output);
        }
        return output;
    }

    static Process start(ProcessBuilder builder) {
        return uninterrupted(builder::start);
    }

    /** Turns the checked exceptions of a wait into a failure. */
    static <T> T uninterrupted(Callable<T> action) {
        try {
            return action.call();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new AssertionError(interrupted);
        } catch (Exception failure) {
            throw new AssertionError(failure);
        }
    }
}
