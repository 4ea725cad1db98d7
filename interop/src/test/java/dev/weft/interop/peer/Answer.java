package dev.weft.interop.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.Worker;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The C peer's answer to one command. A method that needs it waits for it, and makes progress on the Weft worker. */
public final class Answer {
    /** How long anything may take on a busy machine. */
    public static final Duration TIMEOUT = Duration.ofSeconds(Long.getLong("weft.interop.patience", 60));

    final CompletableFuture<String[]> words = new CompletableFuture<>();

    private final String command;
    private final Worker worker;

    Answer(String command, Worker worker) {
        this.command = command;
        this.worker = worker;
    }

    /** Tells whether it has arrived, without waiting. */
    public boolean isDone() {
        return words.isDone();
    }

    /** Waits without making progress on the Weft worker. */
    public Answer awaitWithoutProgress() {
        words.orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
        return this;
    }

    /** Returns the status that the command ended with. */
    public Status status() {
        assertThat(isDone() || worker.await(words::isDone, TIMEOUT))
                .as("an answer to '%s'", command)
                .isTrue();
        return Status.ofCode(Integer.parseInt(words.join()[1]));
    }

    /** Asserts that the command succeeded. */
    public Answer assertOk() {
        assertThat(status()).as("the status of '%s'", command).isEqualTo(Status.OK);
        return this;
    }

    /** Asserts that the command took in exactly this payload. */
    public Answer assertGot(Payload payload) {
        assertThat(number(0)).as("the length at '%s'", command).isEqualTo(payload.length());
        assertThat(number(1)).as("the first wrong byte at '%s'", command).isEqualTo(-1);
        return this;
    }

    /** Returns one of the values of a command that succeeded. */
    public String text(int index) {
        return assertOk().words.join()[2 + index];
    }

    /** Returns one of the values of a command that succeeded. */
    public long number(int index) {
        return Long.parseLong(text(index));
    }
}
