package dev.weft.fuzz;

/** Reads a fuzzer's bytes, and zeros once they have run out. */
final class Input {
    private final byte[] bytes;
    private int position;

    Input(byte[] bytes) {
        this.bytes = bytes;
    }

    boolean hasMore() {
        return position < bytes.length;
    }

    int next() {
        return hasMore() ? bytes[position++] & 0xFF : 0;
    }

    long number(int length) {
        long value = 0;
        for (int index = 0; index < length; index++) {
            value |= (long) next() << (Byte.SIZE * index);
        }
        return value;
    }

    byte[] bytes(int length) {
        byte[] taken = new byte[length];
        for (int index = 0; index < length; index++) {
            taken[index] = (byte) next();
        }
        return taken;
    }

    <T> T choose(T[] choices) {
        return choices[next() % choices.length];
    }
}
