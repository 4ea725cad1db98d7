package dev.weft.cli.perftest;

import dev.weft.RemoteRegion;
import java.lang.foreign.MemorySegment;

/** Gets. With {@code --verify} the target holds one pattern for a round, and each get must replace a different one. */
final class GetTraffic extends OneSidedTraffic {
    private final Payload offered;
    private long round;

    GetTraffic(
            Connection connection, Parameters parameters, Buffers buffers, MemorySegment target, RemoteRegion remote) {
        super(connection, parameters, buffers, target, remote);
        offered = new Payload(target, parameters, false);
    }

    @Override
    void prepare() {
        super.prepare();
        if (verifies) {
            offered.fill(++round);
        }
    }

    @Override
    void send() {
        Slot slot = sends.next();
        if (verifies) {
            slot.payload.fill(round + 1);
            slot.expectMessage(round);
        }
        remote.get(slot.memory, 0, length, 0, slot.request);
    }
}
