package dev.weft.internal.transport.tcp;

import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Sockets;
import java.lang.foreign.MemorySegment;

/** Moves bytes between a socket and two places in one call, of which one is in a user's segment. */
final class Vectors {
    /** What a call returns if the segment's arena is closed, or confined to another thread. */
    static final long UNUSABLE_SEGMENT = -Errno.EFAULT;

    private final Scratch memory = Scratch.of(Sockets.MESSAGE_LENGTH + 2 * Sockets.VECTOR_LENGTH);
    private final long message = memory.address();
    private final long first = message + Sockets.MESSAGE_LENGTH;
    private final long second = first + Sockets.VECTOR_LENGTH;

    Vectors() {
        Sockets.putMessage(message, first, 2, 0, 0);
    }

    /** Sends our bytes and then the user's. */
    long send(int socket, long head, int headLength, MemorySegment payload, long offset, int length) {
        Sockets.putVector(first, head, headLength);
        Sockets.putVector(second, payload.address() + offset, length);
        try {
            return Sockets.sendMessage(socket, message, payload);
        } catch (IllegalStateException | WrongThreadException unusable) {
            return UNUSABLE_SEGMENT;
        }
    }

    /** Receives the user's bytes and then ours. */
    long receive(int socket, MemorySegment payload, long offset, int length, long tail, int tailLength) {
        Sockets.putVector(first, payload.address() + offset, length);
        Sockets.putVector(second, tail, tailLength);
        try {
            return Sockets.receiveMessage(socket, message, payload);
        } catch (IllegalStateException | WrongThreadException unusable) {
            return UNUSABLE_SEGMENT;
        }
    }

    void close() {
        memory.close();
    }
}
