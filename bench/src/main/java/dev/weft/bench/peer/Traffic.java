package dev.weft.bench.peer;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * What a peer is told to send. Every library gets the same values, the C program too.
 *
 * @param size the bytes in a message
 * @param window the sends, and the receives, that may be outstanding; each has a buffer of its own
 * @param batch the messages between two readings of the clock, which costs more than a short send
 */
public record Traffic(Operation operation, int size, int window, int batch) {
    private static final int PAGE = 4096;
    private static final int LARGEST_SIZE = 256 << 20;

    /** The window is perftest's 32, but smaller for long messages, so that their buffers stay in the caches. */
    public static Traffic of(Operation operation, long bytes) {
        if (bytes > LARGEST_SIZE) {
            throw new IllegalArgumentException("a message may have at most " + (LARGEST_SIZE >> 20) + " MiB");
        }
        int size = (int) bytes;
        return operation.isPingPong()
                ? new Traffic(operation, size, 1, Math.clamp((64 << 10) / size, 1, 16))
                : new Traffic(
                        operation, size, Math.clamp((1 << 20) / size, 4, 32), Math.clamp((64 << 10) / size, 1, 256));
    }

    MemorySegment allocateWindow(Arena arena) {
        return arena.allocate((long) window * size, PAGE);
    }

    static Traffic parse(List<String> arguments) {
        return new Traffic(
                Operation.valueOf(arguments.get(0)),
                Integer.parseInt(arguments.get(1)),
                Integer.parseInt(arguments.get(2)),
                Integer.parseInt(arguments.get(3)));
    }

    public List<String> toArguments() {
        return List.of(operation.name(), String.valueOf(size), String.valueOf(window), String.valueOf(batch));
    }
}
