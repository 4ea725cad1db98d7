package dev.weft.internal.os;

import dev.weft.internal.foreign.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.function.Consumer;

/** Maps and unmaps pages. A negative result is a negated {@code errno}. The constants hold on both architectures. */
@SuppressWarnings("restricted")
public final class Mappings {
    /** The largest page size of any supported kernel. Shared layouts align to it, so that they suit every kernel. */
    public static final int LARGEST_PAGE = 64 * 1024;

    private static final MemorySegment MMAP = Libc.function("mmap");
    private static final MemorySegment MUNMAP = Libc.function("munmap");
    private static final MemorySegment MADVISE = Libc.function("madvise");
    private static final int PAGE = Libc.callInt(Libc.function("getpagesize"), 0, 0, 0, 0, 0);

    private static final int READ = 1;
    private static final int READ_WRITE = 3;
    private static final int SHARED = 0x01;
    private static final int PRIVATE_ANONYMOUS = 0x22;
    private static final int FIXED = 0x10;
    private static final int NO_RESERVE = 0x4000;
    private static final int REMOVE = 9;
    private static final int POPULATE_WRITE = 23;

    private record Unmapper(long address, long length) implements Consumer<MemorySegment> {
        @Override
        public void accept(MemorySegment unreachable) {
            unmap(address, length);
        }
    }

    private Mappings() {}

    /** Maps zeroed memory of this process alone, and returns its address. */
    public static long mapPrivate(long length) {
        return Libc.callLong(MMAP, 0, length, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
    }

    /** Maps the start of a file, and returns its address. The descriptor may then be closed. */
    public static long mapShared(int descriptor, long length, boolean writable) {
        return Libc.callLong(MMAP, 0, length, writable ? READ_WRITE : READ, SHARED, descriptor, 0);
    }

    public static void unmap(long address, long length) {
        Libc.callInt(MUNMAP, address, length, 0, 0, 0);
    }

    /** Returns a mapping as a segment for any thread, and unmaps it once neither it nor a slice is reachable. */
    public static MemorySegment unmapWhenUnreachable(long address, long length) {
        return MemorySegment.ofAddress(address).reinterpret(length, Arena.ofAuto(), new Unmapper(address, length));
    }

    /** Replaces a mapping with private zeroed pages, so that a late access is harmless. */
    public static void detach(MemorySegment mapping) {
        long start = mapping.address() & -PAGE;
        long length = mapping.address() - start + mapping.byteSize();
        try {
            Libc.callLong(MMAP, start, length, READ_WRITE, PRIVATE_ANONYMOUS | FIXED | NO_RESERVE, -1, 0);
        } finally {
            Reference.reachabilityFence(mapping);
        }
    }

    /**
     * Allocates the pages of a range now, so that a shortage is an error here and not a {@code SIGBUS} later. Kernels
     * before 5.14 cannot, and allocate at the first access.
     */
    public static int populate(long address, long length) {
        int result = Libc.callInt(MADVISE, address, length, POPULATE_WRITE, 0, 0);
        return result == -Errno.EFAULT || result == -Errno.ENOMEM ? -Errno.ENOMEM : 0;
    }

    /** Frees the pages of a shared range in every process. They read as zeroes afterwards. */
    public static void discard(long address, long length) {
        Libc.callInt(MADVISE, address, length, REMOVE, 0, 0);
    }
}
