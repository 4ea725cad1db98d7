package dev.weft.internal.os;

import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * Unix stream sockets with abstract names, their peers' credentials, and passing descriptors. A failure is a negated
 * {@link Errno}. The constants and layouts are the same on x86-64 and aarch64.
 */
public final class UnixSockets {
    /**
     * The owner of the other end of a socket, as seen from this process's namespaces.
     *
     * @param process 0 if it is not visible here
     */
    public record Credentials(int process, int user) {}

    /**
     * The outcome of one read.
     *
     * @param result the number of bytes, or a failure
     * @param descriptor the first descriptor that was passed, or -1; any others have been closed
     * @param truncated whether the kernel dropped descriptors, as it does when this process is at its limit
     */
    public record Received(long result, int descriptor, boolean truncated) {}

    private static final MemorySegment GETEUID = Libc.function("geteuid");
    private static final int SO_PEERCRED = 17;
    private static final int CREDENTIALS_LENGTH = 12;
    private static final int SCM_RIGHTS = 1;

    /** The family, and the zero byte that makes a name abstract. */
    private static final int NAME_OFFSET = 3;

    // One scratch area holds a msghdr, an iovec, a cmsghdr with room for two descriptors, and the bytes.
    private static final int VECTOR = Sockets.MESSAGE_LENGTH;
    private static final int CONTROL = VECTOR + Sockets.VECTOR_LENGTH;
    private static final int CONTROL_HEADER_LENGTH = 16;
    private static final int CONTROL_LENGTH = CONTROL_HEADER_LENGTH + 2 * Integer.BYTES;
    private static final int BYTES = CONTROL + CONTROL_LENGTH;

    private UnixSockets() {}

    public static int open() {
        return Sockets.open(Sockets.AF_UNIX, Sockets.SOCK_STREAM);
    }

    /** Returns a socket that listens on a name. */
    public static int listen(String name) {
        int length = NAME_OFFSET + name.length();
        try (Scratch address = addressOf(name)) {
            int socket = open();
            int result = socket < 0 ? socket : Sockets.bind(socket, address.address(), length);
            result = result < 0 ? result : Sockets.listen(socket);
            if (result < 0) {
                Descriptors.close(socket);
                return result;
            }
            return socket;
        }
    }

    /** Connects without blocking, and leaves no attempt pending. {@code EAGAIN} means that the backlog is full. */
    public static int connect(int socket, String name) {
        try (Scratch address = addressOf(name)) {
            return Sockets.connect(socket, address.address(), NAME_OFFSET + name.length());
        }
    }

    /** Returns the peer's credentials, or null if the kernel does not give them. */
    public static @Nullable Credentials peer(int socket) {
        try (Scratch scratch = Scratch.of(CREDENTIALS_LENGTH + Integer.BYTES)) {
            long value = scratch.address();
            return Sockets.getOption(socket, Sockets.SOL_SOCKET, SO_PEERCRED, value, CREDENTIALS_LENGTH) < 0
                    ? null
                    : new Credentials(Memory.getInt(value), Memory.getInt(value + Integer.BYTES));
        }
    }

    /** Returns this process's effective user id. */
    public static int user() {
        return Libc.callInt(GETEUID, 0, 0, 0, 0, 0);
    }

    /** Sends bytes, with a descriptor unless it is negative. */
    public static long send(int socket, byte[] bytes, int descriptor) {
        try (Scratch scratch = Scratch.of(BYTES + bytes.length)) {
            long message = scratch.address();
            prepare(message, bytes.length, descriptor < 0 ? 0 : CONTROL_LENGTH);
            Memory.putBytes(message + BYTES, bytes);
            Memory.putLong(message + CONTROL, CONTROL_HEADER_LENGTH + Integer.BYTES);
            Memory.putInt(message + CONTROL + 8, Sockets.SOL_SOCKET);
            Memory.putInt(message + CONTROL + 12, SCM_RIGHTS);
            Memory.putInt(message + CONTROL + CONTROL_HEADER_LENGTH, descriptor);
            return Sockets.sendMessage(socket, message);
        }
    }

    /** Reads into an array. The caller must close a descriptor that was passed. */
    public static Received receive(int socket, byte[] bytes) {
        try (Scratch scratch = Scratch.of(BYTES + bytes.length)) {
            long message = scratch.address();
            prepare(message, bytes.length, CONTROL_LENGTH);
            long result = Sockets.receiveMessage(socket, message);
            if (result < 0) {
                return new Received(result, -1, false);
            }
            System.arraycopy(Memory.getBytes(message + BYTES, bytes.length), 0, bytes, 0, bytes.length);
            boolean truncated = (Sockets.messageFlags(message) & Sockets.MSG_CTRUNC) != 0;
            return new Received(result, takeDescriptor(message), truncated);
        }
    }

    private static int takeDescriptor(long message) {
        long control = message + CONTROL;
        if (Sockets.controlLength(message) <= CONTROL_HEADER_LENGTH || Memory.getInt(control + 12) != SCM_RIGHTS) {
            return -1;
        }
        if (Memory.getLong(control) == CONTROL_LENGTH) {
            Descriptors.close(Memory.getInt(control + CONTROL_HEADER_LENGTH + Integer.BYTES));
        }
        return Memory.getInt(control + CONTROL_HEADER_LENGTH);
    }

    private static void prepare(long message, int length, int controlLength) {
        Sockets.putVector(message + VECTOR, message + BYTES, length);
        Sockets.putMessage(message, message + VECTOR, 1, message + CONTROL, controlLength);
    }

    private static Scratch addressOf(String name) {
        Scratch address = Scratch.of(NAME_OFFSET + name.length());
        Memory.putShort(address.address(), Sockets.AF_UNIX);
        Memory.putBytes(address.address() + NAME_OFFSET, name.getBytes(StandardCharsets.US_ASCII));
        return address;
    }
}
