package dev.weft.bench.traffic;

import dev.weft.Access;
import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.WeftException;
import dev.weft.Worker;
import dev.weft.bench.model.Workload;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;

/** One end of a workload on the core API: a window of reused requests in each direction, with a buffer for each. */
final class Messenger {
    static final long TAG = 1;

    private static final int ACTIVE_ID = 1;
    private static final int PAGE = 4096;

    /** As in perftest. Long messages get fewer requests, so that their buffers stay in the processor's caches. */
    private static final int WIDEST_WINDOW = 32;

    private static final int NARROWEST_WINDOW = 4;
    private static final int WINDOW_BYTES = 1 << 20;

    private final Arena arena = Arena.ofConfined();
    private final Worker worker;
    private final Endpoint endpoint;
    private final Protocol protocol;
    private final long size;
    private final Payload payload;
    private final Request[] sends;
    private final Request[] receives;
    private final MemorySegment outgoing;
    private final MemorySegment incoming;
    private int nextSend;
    private int nextReceive;
    private boolean flagHasArrived;

    private enum Protocol {
        TAGGED,
        ACTIVE,
        STREAM;

        static Protocol of(Workload workload) {
            return switch (workload.test()) {
                case Workload.PING_PONG, Workload.ONE_WAY, Workload.REGION_ONE_WAY -> TAGGED;
                case Workload.ACTIVE_PING_PONG, Workload.ACTIVE_ONE_WAY -> ACTIVE;
                case Workload.STREAM_ONE_WAY -> STREAM;
                default -> throw new IllegalArgumentException("cannot run " + workload.id());
            };
        }
    }

    Messenger(Context context, Worker worker, Endpoint endpoint, Workload workload) {
        this.worker = worker;
        this.endpoint = endpoint;
        protocol = Protocol.of(workload);
        size = workload.size();
        payload = new Payload(Math.toIntExact(size));
        int window = workload.isPingPong() ? 1 : Math.clamp(WINDOW_BYTES / size, NARROWEST_WINDOW, WIDEST_WINDOW);
        sends = Stream.generate(worker::newRequest).limit(window).toArray(Request[]::new);
        receives = Stream.generate(worker::newRequest).limit(window).toArray(Request[]::new);
        incoming = arena.allocate(window * size, PAGE);
        outgoing = workload.test().equals(Workload.REGION_ONE_WAY)
                ? context.allocate(window * size, Access.READ).memory()
                : arena.allocate(window * size, PAGE);
        if (protocol == Protocol.ACTIVE) {
            worker.onActiveMessage(ACTIVE_ID, this::onActiveMessage);
        } else {
            for (int slot = 0; slot < window; slot++) {
                receive(slot);
            }
        }
    }

    /** Sends the next message, once there is a request for it. */
    void send(boolean flagged) {
        Request request = sends[nextSend];
        while (!hasSucceeded(request)) {
            worker.progress();
        }
        long offset = nextSend * size;
        payload.write(outgoing, offset, flagged);
        switch (protocol) {
            case TAGGED -> endpoint.send(outgoing, offset, size, TAG, request);
            case ACTIVE ->
                endpoint.sendActive(
                        ACTIVE_ID, MemorySegment.NULL, outgoing, offset, size, ActiveOptions.NO_REPLY, request);
            case STREAM -> endpoint.stream().send(outgoing, offset, size, request);
        }
        nextSend = after(nextSend);
    }

    /**
     * Checks the next message, or makes progress if it has not arrived. Progress without a posted receive would only turn
     * the messages that follow into unexpected ones.
     *
     * @return whether a flagged message has arrived
     */
    boolean poll() {
        if (protocol != Protocol.ACTIVE && hasSucceeded(receives[nextReceive])) {
            take(incoming, nextReceive * size);
            receive(nextReceive);
            nextReceive = after(nextReceive);
        } else {
            worker.progress();
        }
        boolean flagged = flagHasArrived;
        flagHasArrived = false;
        return flagged;
    }

    void close() {
        Stream.of(receives).forEach(Request::cancel);
        endpoint.abort();
        arena.close();
    }

    private void receive(int slot) {
        if (protocol == Protocol.TAGGED) {
            worker.receive(incoming, slot * size, size, TAG, Worker.MASK_EXACT, receives[slot]);
        } else {
            endpoint.stream().receiveFully(incoming, slot * size, size, receives[slot]);
        }
    }

    /** A worker only logs what a handler throws. */
    private void onActiveMessage(ActiveMessage message) {
        try {
            take(message.data(), 0);
        } catch (IllegalStateException wrong) {
            Commands.fail(wrong);
        }
    }

    private void take(MemorySegment buffer, long offset) {
        flagHasArrived |= payload.check(buffer, offset);
    }

    private int after(int slot) {
        return slot + 1 == sends.length ? 0 : slot + 1;
    }

    static boolean hasSucceeded(Request request) {
        if (!request.isDone()) {
            return false;
        }
        if (!request.status().isOk()) {
            throw new WeftException(request.status());
        }
        return true;
    }
}
