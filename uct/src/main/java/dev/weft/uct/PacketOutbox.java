package dev.weft.uct;

import dev.weft.Status;
import dev.weft.uct.binding.Endpoint;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends frames to a Weft peer, as {@link Packet}s and within its window. */
final class PacketOutbox extends Outbox {
    /** What goes in the place of a frame, and takes no credit. */
    interface Cargo {
        void onCommitted();

        /** Returns false if the driver had no resource. */
        boolean start();
    }

    private @Nullable Cargo cargo;
    private long token;
    private int pieceLimit;
    private int sent;
    private int credit = Packet.WINDOW;
    private int grantsOwed;
    private boolean probeDue;
    private boolean probing;
    private boolean endDue;

    PacketOutbox(Port port, Port.Chore chore, Consumer<Status> onFailure) {
        super(port, Packet.FRAME_LIMIT, chore, onFailure);
    }

    void start(Endpoint connected, long peerToken, int packetLimit) {
        token = peerToken;
        pieceLimit = packetLimit - Packet.HEADER_LENGTH;
        start(connected);
    }

    @Override
    boolean hasRoom() {
        return !probing && super.hasRoom();
    }

    @Override
    long reserve(int id, int bodyLength) {
        long room = credit < Packet.cost(bodyLength) ? 0 : super.reserve(id, bodyLength);
        if (room != 0) {
            cargo = null;
        }
        return room;
    }

    /** There must be {@linkplain #hasRoom() room}. */
    void reserve(Cargo next) {
        cargo = next;
    }

    @Override
    boolean commit() {
        if (cargo == null) {
            credit -= Packet.cost(length);
        } else {
            cargo.onCommitted();
        }
        return super.commit();
    }

    /** Takes the peer's grant, and returns false if that is more than it owed. */
    boolean takeGrant() {
        if (credit > Packet.WINDOW - Packet.GRANT) {
            return false;
        }
        credit += Packet.GRANT;
        announce();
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

    /** Each piece's header goes over the end of the piece before it, which the driver has copied. */
    @Override
    protected boolean sendFrame(Endpoint through) {
        if (cargo != null) {
            return cargo.start();
        }
        do {
            int piece = Math.min(length - sent, pieceLimit);
            long packet = body + sent - Packet.HEADER_LENGTH;
            Packet.writeHeader(packet, token, frameId, sent + piece < length);
            if (!through.send(Packet.MESSAGE_ID, packet, Packet.HEADER_LENGTH + piece)) {
                return false;
            }
            sent += piece;
        } while (sent < length);
        sent = 0;
        return true;
    }

    @Override
    protected boolean sendSignals(Endpoint through) {
        while (grantsOwed > 0 && signal(through, Packet.CREDIT)) {
            grantsOwed--;
        }
        probeDue = probeDue && !signal(through, Packet.PROBE);
        endDue = endDue && !signal(through, Packet.END);
        return grantsOwed == 0 && !probeDue && !endDue;
    }

    private boolean signal(Endpoint through, int kind) {
        long packet = body - 2 * Packet.HEADER_LENGTH;
        Packet.writeHeader(packet, token, kind, false);
        return through.send(Packet.MESSAGE_ID, packet, Packet.HEADER_LENGTH);
    }
}
