package dev.weft.interop.peer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs tools to their end. */
public final class Programs {
    private Programs() {}

    /** Compiles a folder's C files against what is installed under a prefix. */
    public static void compile(Path sources, Path prefix, List<String> linked, Path program) {
        List<String> command = new ArrayList<>(List.of("cc", "-std=gnu11", "-O1", "-Wall", "-Wextra", "-Werror"));
        try (Stream<Path> files = Files.list(sources)) {
            files.map(Path::toString).filter(name -> name.endsWith(".c")).forEach(command::add);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Path libraries = prefix.resolve("lib");
        command.addAll(List.of("-isystem" + prefix.resolve("include"), "-L" + libraries, "-Wl,-rpath," + libraries));
        command.addAll(linked);
        command.addAll(List.of("-o", program.toString()));
        run(command);
    }

    /** Returns what the command printed, or throws that if it failed. */
    public static String run(List<String> command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(String.join(" ", command) + " failed:\n" + output);
            }
            return output;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
