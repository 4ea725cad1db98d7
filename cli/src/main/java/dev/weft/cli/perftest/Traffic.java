package dev.weft.cli.perftest;

import dev.weft.Endpoint;
import dev.weft.Worker;
import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;

/** One kind of operation, as a {@link Runner} repeats it. Nothing here allocates once a round has begun. */
abstract class Traffic {
    /** With {@code --verify} each operation in flight has its own buffer, so the window shrinks to fit this. */
    private static final long VERIFIED_BYTES_IN_FLIGHT = 256L << 20;

    final Connection connection;
    final Worker worker;
    final Endpoint endpoint;
    final long length;
    final boolean verifies;
    final int windowSize;
    final Window sends;

    /** Makes slots for what arrives. */
    final Supplier<Slot> receiveSlots;

    /** The numbers of the next messages, over all rounds. Only {@code --verify} counts them. */
    long sent;

    long received;

    Traffic(Connection connection, Parameters parameters, Buffers buffers) {
        this.connection = connection;
        worker = connection.worker;
        endpoint = connection.endpoint;
        length = parameters.length();
        verifies = parameters.has(Flag.VERIFY);
        windowSize = verifies
                ? Math.clamp(VERIFIED_BYTES_IN_FLIGHT / (Payload.span(parameters) + 1), 1, parameters.effectiveWindow())
                : parameters.effectiveWindow();
        sends = new Window(connection, windowSize, slots(connection, parameters, buffers, parameters.gathers));
        receiveSlots = slots(connection, parameters, buffers, parameters.scatters);
    }

    /** Gets ready, before the barrier that starts a round. */
    void prepare() {}

    /** Starts an operation, once the window has room. */
    abstract void send();

    /** Gets ready for a message, once the window has room. */
    abstract void receive();

    /** Sends several messages. A subclass with very short operations overrides it, to test its options only once. */
    void send(int count) {
        for (int index = 0; index < count; index++) {
            send();
        }
    }

    /** Receives several messages, and is overridden for the same reason. */
    void receive(int count) {
        for (int index = 0; index < count; index++) {
            receive();
        }
    }

    /** Waits for every message that {@link #receive()} was called for. */
    abstract void awaitReceived();

    /** Ends a one-way round at the client. */
    abstract void finishSending();

    /** Ends a one-way round at the server. */
    abstract void finishReceiving(long iterations);

    /** Returns a free slot that holds the next message. */
    final Slot nextToSend() {
        Slot slot = sends.next();
        if (verifies) {
            slot.payload.fill(sent++);
        }
        return slot;
    }

    /** Notes that the next message will arrive in this slot. */
    final Slot expecting(Slot slot) {
        if (verifies) {
            slot.expectMessage(received++);
        }
        return slot;
    }

    /** As in ucx_perftest, all operations in one direction share a buffer, unless its contents matter. */
    private static Supplier<Slot> slots(
            Connection connection, Parameters parameters, Buffers buffers, boolean inPieces) {
        // A byte more, so that even an empty message's buffer can carry the acknowledgement.
        Supplier<MemorySegment> fresh = () -> buffers.allocate(Payload.span(parameters) + 1);
        Supplier<MemorySegment> memory;
        if (parameters.has(Flag.VERIFY)) {
            memory = fresh;
        } else {
            MemorySegment shared = fresh.get();
            memory = () -> shared;
        }
        return () -> new Slot(connection.worker.newRequest(), new Payload(memory.get(), parameters, inPieces));
    }
}
