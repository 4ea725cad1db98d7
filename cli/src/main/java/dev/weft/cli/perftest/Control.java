package dev.weft.cli.perftest;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Keeps the two ends in step, apart from the connection that is being measured. */
interface Control {
    /** The control of a process that is its own peer. */
    Control ECHO = new Control() {
        @Override
        public void barrier(Waiting waiting) {}

        @Override
        public byte[] exchange(byte[] message, Waiting waiting) {
            return message;
        }

        @Override
        public void checkPeer() {}
    };

    /** What to do, again and again, until the other end answers. It may throw to give up. */
    interface Waiting {
        void pass(long waitedNanos);
    }

    /** Returns once the other end has called it too. */
    void barrier(Waiting waiting);

    /** Sends a message, and returns the one that the other end sent at the same step. */
    byte[] exchange(byte[] message, Waiting waiting);

    /** Throws {@link PeerGone} if the other end has hung up. Any thread may call it. */
    void checkPeer();

    /** Returns a view of a message in the byte order of both supported processors. */
    static ByteBuffer littleEndian(byte[] message) {
        return ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
    }
}
