package dev.weft.bench.peer;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a peer is told to send. Every library gets the same values, the C program too.
 *
 * @param operation a name in the style of ucx_perftest: a ping-pong ends in {@code _lat}, a one-way flow in {@code _bw}, and an operation that is done one at a time in {@code _op}
 * @param size the bytes in a message
 * @param window the sends, and the receives, that may be outstanding; each has a buffer of its own
 * @param batch the messages between two readings of the clock, which costs more than a short send
 * @param variants words such as {@code heap} or {@code peers=64}
 */
public record Traffic(String operation, int size, int window, int batch, List<String> variants) {
    static final int PAGE = 4096;
    private static final int HUGE_SIZE = 16 << 20;
    private static final int LARGEST_SIZE = 256 << 20;

    /** The window is perftest's 32, but smaller for long messages, so that their buffers stay in the caches. */
    public static Traffic of(String operation, long bytes, List<String> variants) {
        if (bytes > LARGEST_SIZE) {
            throw new IllegalArgumentException("a message may have at most " + (LARGEST_SIZE >> 20) + " MiB");
        }
        int size = (int) bytes;
        boolean isOneAtATime = isPingPong(operation) || isSerial(operation);
        int window = isOneAtATime && number(variants, "rate", 0) == 0
                ? 1
                : number(variants, "window", Math.clamp((1 << 20) / size, size > HUGE_SIZE ? 2 : 4, 32));
        return new Traffic(
                operation, size, window, Math.clamp((64 << 10) / size, 1, isOneAtATime ? 16 : 256), variants);
    }

    public static boolean isSerial(String operation) {
        return operation.endsWith("_op");
    }

    boolean isSerial() {
        return isSerial(operation);
    }

    public static boolean isPingPong(String operation) {
        return operation.endsWith("_lat");
    }

    boolean isPingPong() {
        return isPingPong(operation);
    }

    boolean has(String variant) {
        return variants.contains(variant);
    }

    /** Returns the number in a variant such as {@code peers=64}. */
    int number(String name, int otherwise) {
        return number(variants, name, otherwise);
    }

    private static int number(List<String> variants, String name, int otherwise) {
        return variants.stream()
                .filter(variant -> variant.startsWith(name + "="))
                .map(variant -> Integer.parseInt(variant.substring(name.length() + 1)))
                .findFirst()
                .orElse(otherwise);
    }

    /** Returns the operation without its ending, such as {@code tag}. */
    String subject() {
        return operation.substring(0, operation.lastIndexOf('_'));
    }

    /** Returns the number of connections, which is a power of two. */
    int peers() {
        return number("peers", 1);
    }

    /** Returns the messages to send in a second, or 0 for as many as possible. */
    int offeredRate() {
        return number("rate", 0);
    }

    boolean hasRemoteAccess() {
        return List.of("put", "put_data", "get", "add", "fetch_add", "compare_swap")
                .contains(subject());
    }

    /** Puts through two endpoints never go to the same place, and a get never finds its data in its buffer already. */
    long regionSize() {
        return (long) size * (subject().equals("get") ? window + 1 : Math.max(window, peers()));
    }

    /** Writes the messages that gets read, in the order of their numbers. Other operations start with zeroes. */
    void fillRegion(MemorySegment region) {
        Payload payload = new Payload(size);
        for (long offset = 0; subject().equals("get") && offset < regionSize(); offset += size) {
            payload.write(region, offset, false);
        }
    }

    /** Returns the kind of memory that the variants name, or else that of a confined arena. */
    MemorySegment allocateWindow() {
        return has("heap")
                ? MemorySegment.ofArray(new byte[window * size])
                : allocateWindow(has("shared") ? Arena.ofShared() : Arena.ofConfined());
    }

    /** Returns each buffer of a window as a segment of its own, as the short forms take it. */
    MemorySegment[] slots(MemorySegment buffers) {
        return IntStream.range(0, window)
                .mapToObj(slot -> buffers.asSlice((long) slot * size, size))
                .toArray(MemorySegment[]::new);
    }

    MemorySegment allocateWindow(Arena arena) {
        return arena.allocate((long) window * size, PAGE);
    }

    static Traffic parse(List<String> arguments) {
        return new Traffic(
                arguments.get(0),
                Integer.parseInt(arguments.get(1)),
                Integer.parseInt(arguments.get(2)),
                Integer.parseInt(arguments.get(3)),
                arguments.subList(4, arguments.size()));
    }

    public List<String> toArguments() {
        return Stream.concat(
                        Stream.of(operation, String.valueOf(size), String.valueOf(window), String.valueOf(batch)),
                        variants.stream())
                .toList();
    }
}
