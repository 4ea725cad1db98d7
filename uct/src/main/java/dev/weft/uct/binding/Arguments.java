package dev.weft.uct.binding;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.nio.charset.StandardCharsets;

/** Native copies of the arguments of calls off the data path. */
final class Arguments {
    private Arguments() {}

    /** Returns zeroes, enough for any structure or result. */
    static Scratch struct() {
        return Scratch.of(Layout.STRUCT_LIMIT);
    }

    static Scratch string(String text) {
        return padded(text.getBytes(StandardCharsets.UTF_8), 1);
    }

    /** Copies a peer's address with padding, because libuct reads one without being told its length. */
    static Scratch address(byte[] bytes) {
        return padded(bytes, Layout.STRUCT_LIMIT);
    }

    private static Scratch padded(byte[] bytes, int zeroes) {
        Scratch copy = Scratch.of(bytes.length + zeroes);
        Memory.putBytes(copy.address(), bytes);
        return copy;
    }
}
