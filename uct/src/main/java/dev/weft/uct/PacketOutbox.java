package dev.weft.uct;

import dev.weft.Status;
import dev.weft.uct.binding.Endpoint;
import java.util.function.Consumer;

/** Sends frames to a Weft peer, as {@link Packet}s and within its window. */
final class PacketOutbox extends Outbox {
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
    long reserve(int id, int bodyLength) {
        return probing || credit < Packet.cost(bodyLength) ? 0 : super.reserve(id, bodyLength);
    }

    @Override
    boolean commit() {
        credit -= Packet.cost(length);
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
