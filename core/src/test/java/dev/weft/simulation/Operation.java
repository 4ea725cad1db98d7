package dev.weft.simulation;

import dev.weft.Completion;
import dev.weft.Request;
import dev.weft.Status;
import dev.weft.testing.Payloads;
import java.lang.foreign.MemorySegment;
import java.util.function.BooleanSupplier;

/** One operation of the script, and how it ended. */
final class Operation {
    /** How the script learns of the completion. */
    enum Report {
        POLLED,
        CALLBACK,
        QUEUE
    }

    final Request request;
    final Report report;
    final MemorySegment buffer;

    /** Where it was started, or null if it belongs to the worker. */
    final Side side;

    Status status = Status.IN_PROGRESS;
    long length;
    long overflow;
    long tag;
    long value;

    /** Whether a successful flush or close has guaranteed it. */
    boolean promised;

    /** Tells whether a cancel must end it now, without any help from the peer. */
    BooleanSupplier cancelsAtOnce = () -> false;

    private final Scenario scenario;
    private final String name;
    private final int number;
    private boolean cancelAsked;
    private boolean withdrawn;
    private boolean bufferLost;
    private boolean bufferGone;
    private MemorySegment contents;
    private Runnable completionAction = () -> {};

    Operation(
            Scenario scenario,
            String name,
            int number,
            Side side,
            MemorySegment buffer,
            Request request,
            Report report) {
        this.scenario = scenario;
        this.name = name;
        this.number = number;
        this.side = side;
        this.buffer = buffer;
        this.request = request.attach(this);
        this.report = report;
    }

    /** Adds to what happens when it has ended. */
    void whenDone(Runnable action) {
        Runnable before = completionAction;
        completionAction = () -> {
            before.run();
            action.run();
        };
    }

    void cancel() {
        scenario.note("cancel", this);
        cancelAsked = true;
        request.cancel();
    }

    /** Notes that its buffer's region is about to close. What the buffer holds now is all that may count. */
    void loseBuffer() {
        checkBufferUntouched();
        bufferGone = true;
        if (!isDone()) {
            bufferLost = true;
            scenario.hasLostBuffer = true;
            contents = Payloads.onHeap(buffer);
        }
    }

    /** Checks that nothing was written after the operation had ended. */
    void checkBufferUntouched() {
        if (isDone() && !bufferGone) {
            Payloads.assertBlank(buffer);
        }
    }

    /** Takes the outcome, and wipes the buffer, so that any later use of it by Weft shows. */
    void complete(Completion outcome) {
        scenario.note("  done:", this, outcome.status(), outcome.length());
        scenario.check(!isDone(), this, "completed twice");
        status = outcome.status();
        scenario.check(isDone(), this, "was reported while in progress");
        length = outcome.length();
        overflow = outcome.overflow();
        tag = outcome.tag();
        value = outcome.value();
        withdrawn = cancelAsked && status.equals(Status.CANCELLED) && (side == null || !side.isCutOff());
        if (!bufferGone) {
            contents = Payloads.onHeap(buffer);
            buffer.fill(Payloads.BLANK);
        }
        completionAction.run();
    }

    boolean isDone() {
        return !status.equals(Status.IN_PROGRESS);
    }

    /** Tells whether cancelling it worked, so that it must have had no effect. */
    boolean isWithdrawn() {
        return withdrawn;
    }

    /** Tells whether it failed because its own buffer's region was closed. */
    boolean hasFailedForItsBuffer() {
        return bufferLost && status.equals(Status.INVALID_BUFFER);
    }

    /** Returns what the buffer held when the operation completed. */
    MemorySegment contents() {
        return contents;
    }

    /** Checks that the bytes placed are the first of these, and that the rest of the buffer is untouched. */
    void checkReceived(MemorySegment sent) {
        checkReceived(sent, 0);
    }

    /**
     * As {@link #checkReceived(MemorySegment)}, if so many bytes of a withdrawn message may have been placed before.
     */
    void checkReceived(MemorySegment sent, long stale) {
        scenario.check(length == Math.min(sent.byteSize(), buffer.byteSize()), this, "has the wrong length");
        scenario.check(overflow == sent.byteSize() - length, this, "has the wrong overflow");
        scenario.check(status.equals(overflow > 0 ? Status.TRUNCATED : Status.OK), this, "has the wrong status");
        scenario.check(MemorySegment.mismatch(contents, 0, length, sent, 0, length) < 0, this, "got the wrong bytes");
        Payloads.assertBlank(contents.asSlice(Math.clamp(stale, length, buffer.byteSize())));
    }

    /** Tells whether it has dropped a message for want of any room, which it does without the sender's consent. */
    boolean hasDiscarded() {
        return buffer.byteSize() == 0 && status.equals(Status.TRUNCATED);
    }

    boolean hasPlacedData() {
        return status.isOk() || status.equals(Status.TRUNCATED);
    }

    @Override
    public String toString() {
        return name + " #" + number + " of " + buffer.byteSize() + " bytes" + (side == null ? "" : " at " + side);
    }
}
