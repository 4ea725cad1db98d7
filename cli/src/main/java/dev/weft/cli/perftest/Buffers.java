package dev.weft.cli.perftest;

import dev.weft.Access;
import dev.weft.Context;
import dev.weft.cli.Failure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Where a test's messages lie. By default the library allocates them, as in ucx_perftest. */
final class Buffers {
    static final List<String> KINDS = List.of("region", "native", "heap");

    /** Each region costs a descriptor and a mapping, so short buffers share one. */
    private static final long SLAB = 1 << 20;

    final Arena arena;

    private final String kind;
    private final Context context;
    private MemorySegment unused = MemorySegment.NULL;

    Buffers(String kind, Context context, Arena arena) {
        this.kind = kind;
        this.context = context;
        this.arena = arena;
    }

    /** Returns zeroed memory that lives as long as the context and the arena. */
    MemorySegment allocate(long length) {
        return switch (kind) {
            case "region" -> inRegion(length);
            case "native" -> arena.allocate(length, Payload.ALIGNMENT);
            default -> onHeap(length);
        };
    }

    private synchronized MemorySegment inRegion(long length) {
        long span = (length + Payload.ALIGNMENT - 1) & -Payload.ALIGNMENT;
        if (span > unused.byteSize()) {
            unused = context.allocate(Math.max(span, SLAB), Access.READ).memory();
        }
        MemorySegment buffer = unused.asSlice(0, length);
        unused = unused.asSlice(span);
        return buffer.fill((byte) 0);
    }

    private static MemorySegment onHeap(long length) {
        if (length > Integer.MAX_VALUE) {
            throw new Failure("an array cannot hold " + length + " bytes; leave out --buffers heap");
        }
        return MemorySegment.ofArray(new byte[(int) length]);
    }
}
