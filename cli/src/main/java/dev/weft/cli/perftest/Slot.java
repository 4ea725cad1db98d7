package dev.weft.cli.perftest;

import dev.weft.Request;
import dev.weft.cli.Failure;
import java.lang.foreign.MemorySegment;

/** A reusable request with its buffer, and what {@code --verify} has yet to check when it is done. */
final class Slot {
    private enum Expectation {
        NOTHING,
        BYTES,
        VALUE
    }

    final Request request;
    final Payload payload;
    final MemorySegment memory;

    private Expectation expectation = Expectation.NOTHING;
    private long expected;

    Slot(Request request, Payload payload) {
        this.request = request;
        this.payload = payload;
        memory = payload.memory;
    }

    void expectMessage(long number) {
        expectation = Expectation.BYTES;
        expected = number;
    }

    void expectValue(long value) {
        expectation = Expectation.VALUE;
        expected = value;
    }

    /** Checks the outcome of the request, which has succeeded, against what was expected of it. */
    void verify() {
        if (expectation == Expectation.NOTHING) {
            return;
        }
        if (expectation == Expectation.BYTES) {
            payload.check(expected, request.length());
        } else if (request.value() != expected) {
            throw new Failure("an atomic fetched " + request.value() + " instead of " + expected);
        }
        expectation = Expectation.NOTHING;
    }
}
