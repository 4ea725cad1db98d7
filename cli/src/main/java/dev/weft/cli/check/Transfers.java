package dev.weft.cli.check;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.WeftException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;

/** Checks tagged messages, active messages and streams in both directions, and an abort in the middle of them. */
final class Transfers {
    private static final int ACTIVE_ID = 1;
    private static final int SHORT = 7;

    /** More than any packet holds, so that it shows a path's MTU. */
    private static final int EAGER = 12_001;

    private static final int FRAGMENTED = 150_001;
    private static final int OUTSTANDING = 8;
    private static final int SENT_BEFORE_ABORT = 2;

    private final Steps steps;
    private final Buffers buffers;
    private final Endpoint endpoint;
    private final Queue<ActiveMessage> arrived = new ArrayDeque<>();

    private interface Operation {
        Request start(MemorySegment buffer, long seed);
    }

    Transfers(Steps steps, Buffers buffers, Endpoint endpoint) {
        this.steps = steps;
        this.buffers = buffers;
        this.endpoint = endpoint;
    }

    void checkAll() {
        steps.run("short tagged", () -> tagged(SHORT));
        steps.run("eager tagged", () -> tagged(EAGER));
        steps.run("rendezvous tagged", () -> tagged(Buffers.LENGTH));
        steps.worker().onActiveMessage(ACTIVE_ID, message -> arrived.add(message.keep()));
        // Neither end may send before the other has its handler.
        steps.run("active messages", () -> {});
        steps.run("active messages", () -> {
            active(SHORT, ActiveOptions.NO_REPLY);
            active(EAGER, ActiveOptions.REPLY.withEager());
            active(FRAGMENTED, ActiveOptions.REPLY.withRendezvous());
        });
        steps.run("stream", () -> {
            stream(SHORT);
            stream(FRAGMENTED);
        });
    }

    void checkAfterAbort() {
        steps.run("new connection", () -> {
            tagged(SHORT);
            tagged(FRAGMENTED);
        });
    }

    /** The leader aborts with sends under way. Each must end, and the other end must see the endpoint fail. */
    void checkAbort() {
        long seed = buffers.nextSeed();
        steps.run("abort", () -> {
            if (steps.leads) {
                sendAndAbort(seed);
            } else {
                receiveUntilAborted(seed);
            }
        });
        endpoint.abort();
        endpoint.discardMessages();
    }

    private void sendAndAbort(long seed) {
        buffers.fill(buffers.pinned, seed);
        Queue<Request> sends = new ArrayDeque<>();
        for (int sent = 0; sent < OUTSTANDING + SENT_BEFORE_ABORT; sent++) {
            if (sends.size() == OUTSTANDING) {
                steps.await(sends.remove());
            }
            sends.add(endpoint.send(buffers.pinned, seed));
        }
        endpoint.abort();
        sends.forEach(steps::awaitDone);
    }

    private void receiveUntilAborted(long seed) {
        while (steps.awaitDone(endpoint.receive(buffers.pinned, seed)).status().isOk()) {
            buffers.check(buffers.pinned, seed);
            buffers.pinned.fill((byte) 0);
            steps.check();
        }
        steps.await(() -> !endpoint.status().isOk());
    }

    private void tagged(int length) {
        transfer(length, endpoint::send, endpoint::receive);
    }

    private void stream(int length) {
        transfer(
                length,
                (buffer, _) -> endpoint.stream().send(buffer),
                (buffer, _) -> endpoint.stream().receiveFully(buffer));
    }

    private void active(int length, ActiveOptions options) {
        transfer(
                length,
                (buffer, seed) -> {
                    Request request = steps.worker().newRequest();
                    MemorySegment header = MemorySegment.ofArray(new long[] {seed});
                    endpoint.sendActive(ACTIVE_ID, header, buffer, 0, length, options, request);
                    return request;
                },
                this::receiveActive);
    }

    private Request receiveActive(MemorySegment buffer, long seed) {
        steps.await(() -> !arrived.isEmpty() || !endpoint.status().isOk());
        ActiveMessage message = arrived.poll();
        if (message == null) {
            throw new WeftException(endpoint.status());
        }
        Bytes.checkValue("the header's length", message.headerLength(), Long.BYTES);
        Bytes.checkValue("the header", message.header().get(JAVA_LONG_UNALIGNED, 0), seed);
        return message.receive(buffer);
    }

    private void transfer(int length, Operation send, Operation receive) {
        for (MemorySegment buffer : buffers.ofEachKind(length)) {
            for (boolean sends : new boolean[] {steps.leads, !steps.leads}) {
                long seed = buffers.nextSeed();
                if (sends) {
                    steps.await(send.start(buffers.fill(buffer, seed), seed));
                } else {
                    Bytes.checkValue(
                            "the length",
                            steps.await(receive.start(buffer, seed)).length(),
                            length);
                    buffers.check(buffer, seed);
                }
            }
        }
    }
}
