package dev.weft.cli.perftest;

import dev.weft.Request;
import dev.weft.Worker;

/** Tagged messages, plain or synchronous. The server ends a one-way round with a short message. */
final class TagTraffic extends Traffic {
    private static final long TAG = 0x1337A880L;

    private final Window receives;
    private final Request probed;
    private final long mask;
    private final boolean synchronous;
    private final boolean probes;
    private final boolean gathers;
    private final boolean scatters;

    TagTraffic(Connection connection, Parameters parameters, Buffers buffers) {
        super(connection, parameters, buffers);
        receives = new Window(connection, windowSize, receiveSlots);
        probed = worker.newRequest();
        mask = parameters.has(Flag.WILDCARD) ? Worker.MASK_ANY : Worker.MASK_EXACT;
        synchronous = parameters.kind().command == Command.TAG_SYNC;
        probes = parameters.has(Flag.PROBE);
        gathers = parameters.gathers;
        scatters = parameters.scatters;
    }

    @Override
    void send() {
        Slot slot = nextToSend();
        if (gathers) {
            sendPieces(slot);
        } else if (synchronous) {
            endpoint.sendSync(slot.memory, 0, length, TAG, slot.request);
        } else {
            endpoint.send(slot.memory, 0, length, TAG, slot.request);
        }
    }

    @Override
    void receive() {
        Slot slot = expecting(receives.next());
        while (probes && !worker.probe(TAG, mask, probed)) {
            connection.idle();
        }
        if (scatters) {
            worker.receive(slot.payload.pieces, TAG, mask, slot.request);
        } else {
            worker.receive(slot.memory, 0, length, TAG, mask, slot.request);
        }
    }

    @Override
    void send(int count) {
        if (verifies || gathers || synchronous) {
            super.send(count);
            return;
        }
        for (int left = count; left > 0; ) {
            Slot slot = sends.next();
            Request request = slot.request;
            do {
                endpoint.send(slot.memory, 0, length, TAG, request);
            } while (--left > 0 && request.status().isOk());
        }
    }

    @Override
    void receive(int count) {
        if (verifies || scatters || probes) {
            super.receive(count);
            return;
        }
        for (int left = count; left > 0; ) {
            Slot slot = receives.next();
            Request request = slot.request;
            do {
                worker.receive(slot.memory, 0, length, TAG, mask, request);
            } while (--left > 0 && request.status().isOk());
        }
    }

    @Override
    void awaitReceived() {
        receives.drain();
    }

    @Override
    void finishSending() {
        sends.drain();
        Slot slot = receives.next();
        worker.receive(slot.memory, 0, slot.memory.byteSize(), TAG, mask, slot.request);
        receives.drain();
    }

    @Override
    void finishReceiving(long iterations) {
        receives.drain();
        Slot slot = sends.next();
        endpoint.send(slot.memory, 0, 1, TAG, slot.request);
    }

    private void sendPieces(Slot slot) {
        if (synchronous) {
            endpoint.sendSync(slot.payload.pieces, TAG, slot.request);
        } else {
            endpoint.send(slot.payload.pieces, TAG, slot.request);
        }
    }
}
