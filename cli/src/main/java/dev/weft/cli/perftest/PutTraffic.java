package dev.weft.cli.perftest;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.weft.RemoteRegion;
import java.lang.foreign.MemorySegment;

/** Puts. In a ping-pong the signal is the iteration's number; a verified one-way put is read back. */
final class PutTraffic extends OneSidedTraffic {
    private static final byte BEFORE_FIRST = -1;

    private final boolean pingPong;
    private final Payload arrived;
    private final Slot readBack;
    private byte sentSignal;
    private byte awaitedSignal;

    PutTraffic(
            Connection connection, Parameters parameters, Buffers buffers, MemorySegment target, RemoteRegion remote) {
        super(connection, parameters, buffers, target, remote);
        pingPong = parameters.kind().isPingPong();
        arrived = new Payload(target, parameters, false);
        readBack = receiveSlots.get();
    }

    @Override
    void prepare() {
        sentSignal = BEFORE_FIRST;
        awaitedSignal = BEFORE_FIRST;
        target.set(JAVA_BYTE, signalOffset, pingPong ? BEFORE_FIRST : 0);
        sends.next().payload.memory.set(JAVA_BYTE, signalOffset, (byte) 0);
    }

    @Override
    void send() {
        Slot slot = nextToSend();
        if (pingPong) {
            slot.memory.set(JAVA_BYTE, signalOffset, ++sentSignal);
        }
        remote.put(slot.memory, 0, length, 0, slot.request);
        if (verifies) {
            confirm();
        }
    }

    @Override
    void awaitReceived() {
        if (!pingPong) {
            return;
        }
        awaitedSignal++;
        while (signal() != awaitedSignal) {
            idle();
        }
        if (verifies) {
            arrived.check(received++, length);
        }
    }

    @Override
    void signalLast() {
        Slot slot = sends.next();
        slot.memory.set(JAVA_BYTE, signalOffset, LAST);
        remote.put(slot.memory, 0, signalOffset + 1, 0, slot.request);
    }

    private void confirm() {
        endpoint.fence();
        if (pingPong) {
            putSignal(sentSignal);
            return;
        }
        remote.get(expecting(readBack).payload.memory, 0, length, 0, readBack.request);
        connection.await(readBack.request);
        readBack.verify();
    }
}
