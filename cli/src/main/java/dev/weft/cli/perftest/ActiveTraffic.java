package dev.weft.cli.perftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.ActiveMessage;
import dev.weft.ActiveOptions;
import dev.weft.Request;
import dev.weft.cli.Failure;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Active messages. As in ucx_perftest, the handler leaves eager data where it is, unless {@code -y}
 * asks for a copy, and fetches rendezvous data. The server ends a one-way round with a short message.
 */
final class ActiveTraffic extends Traffic {
    private static final int ID = 1;

    private final MemorySegment header;
    private final MemorySegment arrivedHeader;
    private final boolean copies;
    private final boolean gathers;
    private final boolean scatters;
    private final boolean getsOnlyAcknowledgements;

    /** A handler cannot wait for a slot, so there are as many as the sender has ever had in flight. */
    private final ArrayDeque<Slot> freeSlots = new ArrayDeque<>();

    private long awaited;

    /** The worker only logs what a callback throws, so it is kept for the loop. */
    private @Nullable RuntimeException failure;

    ActiveTraffic(Connection connection, Parameters parameters, Buffers buffers, Role role) {
        super(connection, parameters, buffers);
        header = buffers.arena.allocate(parameters.headerLength);
        arrivedHeader = buffers.arena.allocate(parameters.headerLength);
        for (long position = 0; position < header.byteSize(); position++) {
            header.set(JAVA_BYTE, position, (byte) (position % 251 + 1));
        }
        copies = verifies || parameters.has(Flag.COPY_ACTIVE_DATA);
        gathers = parameters.gathers;
        scatters = parameters.scatters;
        getsOnlyAcknowledgements = role == Role.CLIENT && !parameters.kind().isPingPong();
        worker.onActiveMessage(ID, this::onMessage);
    }

    @Override
    void send() {
        Slot slot = nextToSend();
        if (gathers) {
            endpoint.sendActive(ID, header, slot.payload.pieces, ActiveOptions.NO_REPLY, slot.request);
        } else {
            endpoint.sendActive(ID, header, slot.memory, 0, length, ActiveOptions.NO_REPLY, slot.request);
        }
    }

    @Override
    void send(int count) {
        if (verifies || gathers) {
            super.send(count);
            return;
        }
        for (int left = count; left > 0; ) {
            Slot slot = sends.next();
            Request request = slot.request;
            do {
                endpoint.sendActive(ID, header, slot.memory, 0, length, ActiveOptions.NO_REPLY, request);
            } while (--left > 0 && request.status().isOk());
        }
    }

    @Override
    void receive(int count) {
        awaited += count;
        awaitAllBut(windowSize);
    }

    @Override
    void receive() {
        awaitAllBut(windowSize - 1);
        awaited++;
    }

    @Override
    void awaitReceived() {
        awaitAllBut(0);
    }

    @Override
    void finishSending() {
        sends.drain();
        receive();
        awaitReceived();
    }

    @Override
    void finishReceiving(long iterations) {
        awaitReceived();
        Slot slot = sends.next();
        endpoint.sendActive(ID, header, slot.memory, 0, 1, ActiveOptions.NO_REPLY, slot.request);
    }

    private void awaitAllBut(int count) {
        while (awaited > count && failure == null) {
            connection.idle();
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void onMessage(ActiveMessage message) {
        if (getsOnlyAcknowledgements || (!copies && message.isDataHere())) {
            awaited--;
            return;
        }
        try {
            fetch(message);
        } catch (RuntimeException e) {
            failure = e;
        }
    }

    private void fetch(ActiveMessage message) {
        if (verifies) {
            checkHeader(message);
        }
        Slot slot = expecting(freeSlots.isEmpty() ? newSlot() : freeSlots.pop());
        if (scatters) {
            message.receive(slot.payload.pieces, slot.request);
        } else {
            message.receive(slot.memory, 0, length, slot.request);
        }
    }

    private Slot newSlot() {
        Slot slot = receiveSlots.get();
        slot.request.onCompletion(request -> onFetched(slot, request));
        return slot;
    }

    private void onFetched(Slot slot, Request request) {
        if (!request.status().isOk()) {
            failure = Connection.failure("fetching an active message", request.status());
            return;
        }
        try {
            slot.verify();
        } catch (Failure e) {
            failure = e;
        }
        freeSlots.push(slot);
        awaited--;
    }

    private void checkHeader(ActiveMessage message) {
        if (message.headerLength() == header.byteSize()) {
            message.copyHeader(arrivedHeader.fill((byte) 0), 0);
            if (arrivedHeader.mismatch(header) < 0) {
                return;
            }
        }
        throw new Failure("the header of message " + received + " is not the one that was sent");
    }
}
