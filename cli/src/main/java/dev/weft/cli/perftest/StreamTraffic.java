package dev.weft.cli.perftest;

import dev.weft.ByteStream;

/** Stream bytes, received one message's worth at a time. The server ends a one-way round with a few bytes. */
final class StreamTraffic extends Traffic {
    private final ByteStream stream;
    private final Slot arriving;
    private final boolean gathers;
    private final boolean scatters;
    private final long acknowledgementLength;

    StreamTraffic(Connection connection, Parameters parameters, Buffers buffers, boolean weftPeer) {
        super(connection, parameters, buffers);
        stream = endpoint.stream();
        arriving = receiveSlots.get();
        gathers = parameters.gathers;
        scatters = parameters.scatters;
        // A native server sends one element, which with -D iov is the first piece.
        acknowledgementLength = gathers && !weftPeer ? parameters.sizes.getFirst() : 1;
    }

    @Override
    void send() {
        Slot slot = nextToSend();
        if (gathers) {
            stream.send(slot.payload.pieces, slot.request);
        } else {
            stream.send(slot.memory, 0, length, slot.request);
        }
    }

    @Override
    void receive() {
        Slot slot = expecting(arriving);
        if (scatters) {
            stream.receiveFully(slot.payload.pieces, slot.request);
        } else {
            stream.receiveFully(slot.memory, 0, length, slot.request);
        }
        connection.await(slot.request);
        slot.verify();
    }

    @Override
    void awaitReceived() {}

    @Override
    void finishSending() {
        sends.drain();
        stream.receiveFully(arriving.memory, 0, acknowledgementLength, arriving.request);
        connection.await(arriving.request);
    }

    @Override
    void finishReceiving(long iterations) {
        Slot slot = sends.next();
        stream.send(slot.memory, 0, 1, slot.request);
    }
}
