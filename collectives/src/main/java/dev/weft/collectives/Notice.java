package dev.weft.collectives;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;

/** Writes what ranks tell each other about their groups, and reads its fields. Numbers are big-endian, and arrays follow their length. */
final class Notice {
    private final ByteArrayOutputStream output = new ByteArrayOutputStream();

    Notice putInt(int value) {
        output.writeBytes(ByteBuffer.allocate(Integer.BYTES).putInt(value).array());
        return this;
    }

    Notice putLong(long value) {
        output.writeBytes(ByteBuffer.allocate(Long.BYTES).putLong(value).array());
        return this;
    }

    Notice putBytes(byte[] bytes) {
        putInt(bytes.length).output.writeBytes(bytes);
        return this;
    }

    Notice putText(String text) {
        return putBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    Notice putSet(BitSet set) {
        return putBytes(set.toByteArray());
    }

    byte[] toBytes() {
        return output.toByteArray();
    }

    static byte[] getBytes(ByteBuffer input) {
        int length = input.getInt();
        // The slice checks the length before anything is allocated for it.
        ByteBuffer field = input.slice(input.position(), length);
        byte[] bytes = new byte[field.remaining()];
        input.get(bytes);
        return bytes;
    }

    static String getText(ByteBuffer input) {
        return new String(getBytes(input), StandardCharsets.UTF_8);
    }

    static BitSet getSet(ByteBuffer input) {
        return BitSet.valueOf(getBytes(input));
    }
}
