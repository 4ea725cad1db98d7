package dev.weft.bench.contender;

import dev.weft.bench.peer.Operation;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What both contenders do in one line of a table.
 *
 * @param size the bytes in a message, or in a Spark shuffle
 */
public record Case(Transport transport, Operation operation, long size) {
    private static final List<String> PREFIXES = List.of("", "K", "M", "G");
    private static final Pattern SIZE = Pattern.compile("([1-9]\\d{0,8})([KMG]?)");

    /** Reads a size such as {@code 512} or {@code 64K}. The data is written in words of 8 bytes. */
    public static long parseSize(String text) {
        Matcher parts = SIZE.matcher(text);
        long size = parts.matches() ? Long.parseLong(parts.group(1)) << (10 * PREFIXES.indexOf(parts.group(2))) : 0;
        if (size == 0 || size % Long.BYTES != 0) {
            throw new IllegalArgumentException("a size is a multiple of 8, such as 512, 64K or 1M, not '" + text + "'");
        }
        return size;
    }

    /** Returns a name such as {@code tcp/tag_bw/64K}. */
    public String id() {
        return transport.id() + "/" + operation.id() + "/" + (size >> (10 * prefix())) + PREFIXES.get(prefix());
    }

    /** Returns the size in words, such as {@code 64 KiB}. */
    public String sizeText() {
        return (size >> (10 * prefix())) + " " + PREFIXES.get(prefix()) + (prefix() == 0 ? "B" : "iB");
    }

    private int prefix() {
        return Math.min(Long.numberOfTrailingZeros(size) / 10, PREFIXES.size() - 1);
    }
}
