package dev.weft.interop.peer;

import dev.weft.Worker;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** A running C peer, and the lines that go to and from it. {@code src/test/c/peer.h} describes them. */
public class PeerProcess implements AutoCloseable {
    private final Worker worker;
    private final Path log;
    private final Process process;
    private final Writer commands;
    private final Map<Long, Answer> unanswered = new ConcurrentHashMap<>();
    private long nextNumber;

    /**
     * Starts a peer.
     *
     * @param launcher the words to put before the program, if any
     * @param settings its only {@code UCX_} variables
     * @param worker is served during every wait for an answer
     */
    PeerProcess(Release release, List<String> launcher, Map<String, String> settings, Worker worker) {
        this.worker = worker;
        List<String> command = new ArrayList<>(launcher);
        command.add(release.peerProgram().toString());
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeIf(name -> name.startsWith("UCX_"));
        builder.environment().put("UCX_LOG_FILE", "stderr");
        builder.environment().put("UCX_LOG_LEVEL", System.getProperty("weft.interop.log", "warn"));
        builder.environment().put("UCX_WARN_UNUSED_ENV_VARS", "n");
        if (release == Release.UCX_1_22) {
            // UCX's default way of hooking mmap spins for 0.4 s at each start. Only 1.22 gets the other way, with which
            // 1.13 does not start.
            builder.environment().put("UCX_MEM_MMAP_HOOK_MODE", "reloc");
        }
        builder.environment().putAll(settings);
        try {
            log = Files.createTempFile(Path.of("target"), "peer", ".log");
            process = builder.redirectError(log.toFile()).start();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        commands = process.outputWriter(StandardCharsets.US_ASCII);
        Thread.ofPlatform().daemon().start(this::readAnswers);
    }

    /** Sends a command, without waiting. */
    public final Answer start(Object... words) {
        String command = Arrays.stream(words)
                .map(word -> word instanceof Boolean flag ? (flag ? "1" : "0") : word.toString())
                .collect(Collectors.joining(" "));
        Answer answer = new Answer(command, worker);
        unanswered.put(nextNumber, answer);
        try {
            commands.write(nextNumber++ + " " + command + "\n");
            commands.flush();
        } catch (IOException failure) {
            throw new UncheckedIOException("the peer has gone: " + log(), failure);
        }
        return answer;
    }

    /** Returns the process id, which is also the client id that it shows to a listener. */
    public final long pid() {
        return process.pid();
    }

    /** Returns what UCX has logged so far. */
    public final String log() {
        try {
            return Files.readString(log, StandardCharsets.ISO_8859_1);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Kills the process, and waits until it has gone. */
    public final void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public final void close() {
        kill();
        try {
            Files.deleteIfExists(log);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void readAnswers() {
        Exception end = new IllegalStateException("the peer ended without an answer");
        try (BufferedReader answers = process.inputReader(StandardCharsets.US_ASCII)) {
            for (String line = answers.readLine(); line != null; line = answers.readLine()) {
                String[] words = line.split(" ", -1);
                unanswered.remove(Long.valueOf(words[0])).words.complete(words);
                worker.wakeUp();
            }
        } catch (IOException | RuntimeException failure) {
            end = failure;
        }
        for (Answer answer : unanswered.values()) {
            answer.words.completeExceptionally(end);
        }
        worker.wakeUp();
    }
}
