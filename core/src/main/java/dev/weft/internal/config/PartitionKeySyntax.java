package dev.weft.internal.config;

import java.util.List;
import java.util.Locale;

/** An InfiniBand partition key. The highest bit, which stands for full membership, is dropped. */
final class PartitionKeySyntax implements Syntax<Long> {
    @Override
    public Long parse(String text, List<String> warnings) {
        String lower = text.toLowerCase(Locale.ROOT);
        if (lower.equals("auto")) {
            return Setting.AUTO;
        }
        if (!lower.matches("0x\\p{XDigit}{1,4}")) {
            throw new IllegalArgumentException("It is not a key in hexadecimal.");
        }
        return Long.decode(lower) & 0x7FFF;
    }

    @Override
    public String describe() {
        return "a key such as 0x7fff, or auto";
    }
}
