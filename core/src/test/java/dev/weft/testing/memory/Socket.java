package dev.weft.testing.memory;

import dev.weft.Status;
import java.util.ArrayDeque;

/** One end of a connection: two bounded queues of packets, each of which ends with a status. */
final class Socket {
    private final World world;
    private final ArrayDeque<Packet> inbox = new ArrayDeque<>(4);
    private Socket peer;
    private Status end;
    private long endArrival;
    private boolean closed;
    private volatile boolean delaying;

    private Socket(World world) {
        this.world = world;
    }

    /** Makes a connection, whose other end is {@link #peer()}. */
    static Socket connect(World world) {
        Socket near = new Socket(world);
        near.peer = new Socket(world);
        near.peer.peer = near;
        world.countSockets(2);
        return near;
    }

    Socket peer() {
        return peer;
    }

    boolean hasRoom() {
        synchronized (world) {
            return peer.inbox.size() < world.conditions.shape().queueFrames();
        }
    }

    boolean isClosedAtEitherEnd() {
        synchronized (world) {
            return closed || peer.closed;
        }
    }

    /** Tells whether news of the end has come, even if packets are still to be read. */
    boolean hasEnded() {
        synchronized (world) {
            return end != null && endArrival <= world.now();
        }
    }

    /** Says whether this end keeps frames back that must leave before the peer's next confirmation. */
    void setDelaying(boolean keepsFrames) {
        if (delaying != keepsFrames) {
            delaying = keepsFrames;
            world.changed();
        }
    }

    boolean isPeerDelaying() {
        return peer.delaying;
    }

    /** Returns false if the packet goes nowhere, because this direction has ended. */
    boolean write(int id, long number, byte[] body, int complete) {
        synchronized (world) {
            if (peer.closed || peer.end != null) {
                return false;
            }
            peer.inbox.add(new Packet(id, number, body, complete, world.arrival()));
            world.changed();
            return true;
        }
    }

    /** Returns when the next packet or the end can be read. */
    long due() {
        synchronized (world) {
            if (!inbox.isEmpty()) {
                return inbox.element().arrival();
            }
            return end == null ? World.NEVER : endArrival;
        }
    }

    /** Returns the next packet, if it has arrived. */
    Packet peek() {
        synchronized (world) {
            Packet next = inbox.peek();
            return next != null && next.arrival() <= world.now() ? next : null;
        }
    }

    void consume() {
        synchronized (world) {
            inbox.poll();
            world.changed();
        }
    }

    /** Returns why nothing more will come, once all before it has been consumed. */
    Status end() {
        synchronized (world) {
            return inbox.isEmpty() && endArrival <= world.now() ? end : null;
        }
    }

    /** Ends the direction towards the peer. */
    void finish(Status seenByPeer) {
        synchronized (world) {
            if (peer.end == null) {
                peer.end = seenByPeer;
                peer.endArrival = world.arrival();
                world.changed();
            }
        }
    }

    /** Ends both directions, after the packets that are under way. */
    void sever(Status seenHere) {
        finish(Status.CONNECTION_RESET);
        peer.finish(seenHere);
    }

    /** Loses some of the last frames after a position, but none that the peer may have begun to read. */
    void loseFramesAfter(long position) {
        synchronized (world) {
            ArrayDeque<Packet> sent = peer.inbox;
            while (sent.size() > 1
                    && sent.getLast().id() != Packet.CALL_MESSAGE
                    && sent.getLast().number() > position
                    && world.happens(0.7)) {
                sent.removeLast();
            }
        }
    }

    void close() {
        synchronized (world) {
            if (!closed) {
                closed = true;
                inbox.clear();
                finish(Status.CONNECTION_RESET);
                world.countSockets(-1);
                world.changed();
            }
        }
    }
}
