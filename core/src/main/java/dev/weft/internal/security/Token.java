package dev.weft.internal.security;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** 128 random bits that only the two ends of one handshake know. Showing it on another lane ties that lane to them. */
public record Token(long high, long low) {
    public static final int LENGTH = 2 * Long.BYTES;

    public static Token read(ByteBuffer input) {
        return new Token(input.getLong(), input.getLong());
    }

    public void write(ByteBuffer output) {
        output.putLong(high).putLong(low);
    }

    /** Compares in constant time. */
    public boolean matches(@Nullable Token other) {
        return other != null && ((high ^ other.high) | (low ^ other.low)) == 0;
    }

    @Override
    public String toString() {
        return "Token";
    }
}
