package dev.weft.cli.perftest;

import dev.weft.Config;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Synchronizes the two ends, out of band. */
interface Control {
    /** The control of a process that is its own peer. */
    Control LOOPBACK = new Control() {
        @Override
        public void barrier(IdleStrategy idleStrategy) {}

        @Override
        public byte[] exchange(byte[] message, IdleStrategy idleStrategy) {
            return message;
        }

        @Override
        public void checkPeer() {}
    };

    /** What to do, again and again, until the other end answers. It may throw to give up. */
    interface IdleStrategy {
        void idle(long waitedNanos);
    }

    /** Returns once the other end has called it too. */
    void barrier(IdleStrategy idleStrategy);

    /** Sends a message, and returns the one that the other end sent at the same step. */
    byte[] exchange(byte[] message, IdleStrategy idleStrategy);

    /** Throws {@link PeerGoneException} if the other end has closed the connection. Any thread may call it. */
    void checkPeer();

    /** From now on, survives whatever an endpoint with these settings survives. Both ends call it at the same step. */
    default void makeResumable(Config config, IdleStrategy idleStrategy) {}

    /** Returns a view of a message in the byte order of both supported processors. */
    static ByteBuffer littleEndian(byte[] message) {
        return ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
    }
}
