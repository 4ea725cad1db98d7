package dev.weft.uct;

import dev.weft.Status;
import dev.weft.uct.binding.Endpoint;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends frames to a Weft peer, as {@link Packet}s and within its window. */
final class PacketSender extends FrameSender {
    /** A put, get or atomic, which goes in the place of a frame and takes no credit. */
    interface MemoryAccess {
        void onCommitted();

        /** Returns false if the driver had no resource. */
        boolean start();
    }

    private @Nullable MemoryAccess access;
    private long laneId;
    private int pieceLimit;
    private int sent;
    private int credit = CreditWindow.SIZE;
    private int grantsOwed;
    private boolean probeDue;
    private boolean probing;
    private boolean endDue;

    PacketSender(WorkerInterface workerInterface, WorkerInterface.Task task, Consumer<Status> onFailure) {
        super(workerInterface, Packet.FRAME_LIMIT, task, onFailure);
    }

    void start(Endpoint connected, long peerLaneId, int packetLimit) {
        laneId = peerLaneId;
        pieceLimit = packetLimit - Packet.HEADER_LENGTH;
        start(connected);
    }

    @Override
    boolean hasRoom() {
        return !probing && super.hasRoom();
    }

    @Override
    long reserve(int id, int bodyLength) {
        long room = credit < CreditWindow.cost(bodyLength) ? 0 : super.reserve(id, bodyLength);
        if (room != 0) {
            access = null;
        }
        return room;
    }

    /** There must be {@linkplain #hasRoom() room}. */
    void reserve(MemoryAccess next) {
        access = next;
    }

    @Override
    boolean commit() {
        if (access == null) {
            credit -= CreditWindow.cost(length);
        } else {
            access.onCommitted();
        }
        return super.commit();
    }

    /** Takes the peer's grant, and returns false if that is more than it owed. */
    boolean takeGrant() {
        if (credit > CreditWindow.SIZE - CreditWindow.GRANT) {
            return false;
        }
        credit += CreditWindow.GRANT;
        signalWritable();
        return true;
    }

    /** Notes a grant for the next {@link #push()}. */
    void oweGrant() {
        grantsOwed++;
    }

    /** Has no room until the peer's device has answered. */
    void probe() {
        probing = true;
        probeDue = true;
        flush();
    }

    boolean isProbing() {
        return probing;
    }

    void sendEnd() {
        endDue = true;
        push();
    }

    @Override
    public void onFlushed() {
        probing = false;
        super.onFlushed();
    }

    /** Each piece's header overwrites the end of the piece before it, which the driver has copied already. */
    @Override
    protected boolean sendFrame(Endpoint target) {
        if (access != null) {
            return access.start();
        }
        do {
            int piece = Math.min(length - sent, pieceLimit);
            long packet = body + sent - Packet.HEADER_LENGTH;
            Packet.writeHeader(packet, laneId, frameId, sent + piece < length);
            if (!target.send(Packet.MESSAGE_ID, packet, Packet.HEADER_LENGTH + piece)) {
                return false;
            }
            sent += piece;
        } while (sent < length);
        sent = 0;
        return true;
    }

    @Override
    protected boolean sendControlPackets(Endpoint target) {
        while (grantsOwed > 0 && sendControlPacket(target, Packet.CREDIT)) {
            grantsOwed--;
        }
        probeDue = probeDue && !sendControlPacket(target, Packet.PROBE);
        endDue = endDue && !sendControlPacket(target, Packet.END);
        return grantsOwed == 0 && !probeDue && !endDue;
    }

    private boolean sendControlPacket(Endpoint target, int kind) {
        long packet = body - 2 * Packet.HEADER_LENGTH;
        Packet.writeHeader(packet, laneId, kind, false);
        return target.send(Packet.MESSAGE_ID, packet, Packet.HEADER_LENGTH);
    }
}
