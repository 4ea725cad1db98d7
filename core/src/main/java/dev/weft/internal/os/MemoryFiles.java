package dev.weft.internal.os;

import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Sealed {@code memfd} files, which have no name to leak and whose length nobody can change. A negative result is a
 * negated {@code errno}. The constants and {@code struct statx} are the same on both architectures.
 */
public final class MemoryFiles {
    /** Identifies a regular file on this host. */
    public record Identity(long device, long inode) {}

    private static final MemorySegment FTRUNCATE = Libc.function("ftruncate");
    private static final MemorySegment FCNTL = Libc.function("fcntl");
    private static final MemorySegment LSEEK = Libc.function("lseek");
    private static final MemorySegment OPEN = Libc.function("open");

    private static final int CLOSE_ON_EXEC_AND_ALLOW_SEALING = 3;
    private static final int ADD_SEALS = 1033;
    private static final int GET_SEALS = 1034;
    private static final int SEAL_SEALS_AND_LENGTH = 0x07;
    private static final int SEAL_FUTURE_WRITE = 0x10;
    private static final int SEEK_END = 2;

    private static final int OPEN_READ_WRITE = 0x2;
    private static final int OPEN_NONBLOCKING = 0x800;
    private static final int OPEN_CLOSE_ON_EXEC = 0x80000;
    private static final int OPEN_PATH = 0x200000;

    private static final int EMPTY_PATH_WITHOUT_SYNC = 0x5000;
    private static final int WANT_TYPE_AND_INODE = 0x101;
    private static final int STATX_LENGTH = 256;
    private static final int STATX_MODE = 28;
    private static final int STATX_INODE = 32;
    private static final int STATX_DEVICE = 136;
    private static final int TYPE_MASK = 0xF000;
    private static final int TYPE_REGULAR = 0x8000;

    private MemoryFiles() {}

    /** Creates a zeroed file, and returns its descriptor. The name only labels it in {@code /proc}. */
    public static int create(String name, long length) {
        int file;
        try (Arena arena = Arena.ofConfined()) {
            file = SystemCall.MEMFD_CREATE.call(
                    arena.allocateFrom(name).address(), CLOSE_ON_EXEC_AND_ALLOW_SEALING, 0, 0, 0);
        }
        if (file < 0) {
            return file;
        }
        int result = Libc.callInt(FTRUNCATE, file, length, 0, 0, 0);
        if (result < 0) {
            Descriptors.close(file);
            return result;
        }
        return file;
    }

    /** Fixes a file's length for good. Unless others may write, only the mappings made so far can change its bytes. */
    public static int seal(int file, boolean othersMayWrite) {
        return Libc.callInt(
                FCNTL, file, ADD_SEALS, SEAL_SEALS_AND_LENGTH | (othersMayWrite ? 0 : SEAL_FUTURE_WRITE), 0, 0);
    }

    /** Tells whether a file has this length and always will, so that no access to its mapping can fault. */
    public static boolean isSealedAt(int file, long length) {
        int seals = Libc.callInt(FCNTL, file, GET_SEALS, 0, 0, 0);
        return seals > 0
                && (seals & SEAL_SEALS_AND_LENGTH) == SEAL_SEALS_AND_LENGTH
                && Libc.callLong(LSEEK, file, 0, SEEK_END, 0, 0, 0) == length;
    }

    /** Returns a file's identity, or null if it is no regular file or the kernel cannot tell. */
    public static @Nullable Identity identify(int file) {
        try (Arena arena = Arena.ofConfined()) {
            long status = arena.allocate(STATX_LENGTH, Long.BYTES).address();
            long noPath = arena.allocateFrom("").address();
            if (SystemCall.STATX.call(file, noPath, EMPTY_PATH_WITHOUT_SYNC, WANT_TYPE_AND_INODE, status) < 0
                    || (Memory.getShort(status + STATX_MODE) & TYPE_MASK) != TYPE_REGULAR) {
                return null;
            }
            return new Identity(Memory.getLong(status + STATX_DEVICE), Memory.getLong(status + STATX_INODE));
        }
    }

    /**
     * Opens the file behind another process's descriptor, if it is the expected one. The number may have been reused
     * for a device or a pipe, on which opening has side effects, so the file is first opened with {@code O_PATH} and
     * identified.
     */
    public static int openFrom(int process, int descriptor, Identity expected, boolean writable) {
        int pinned = open("/proc/" + process + "/fd/" + descriptor, OPEN_PATH);
        if (pinned < 0) {
            return pinned;
        }
        Identity found = identify(pinned);
        int file = found != null && found.device() == expected.device() && found.inode() == expected.inode()
                ? open("/proc/self/fd/" + pinned, OPEN_NONBLOCKING | (writable ? OPEN_READ_WRITE : 0))
                : -Errno.ENOENT;
        Descriptors.close(pinned);
        return file;
    }

    private static int open(String path, int flags) {
        try (Arena arena = Arena.ofConfined()) {
            return Libc.callInt(OPEN, arena.allocateFrom(path).address(), flags | OPEN_CLOSE_ON_EXEC, 0, 0, 0);
        }
    }
}
