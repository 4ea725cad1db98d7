package dev.weft.security;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** What a relay can do to a stream of records. */
enum Damage {
    CHANGED,
    RETYPED,
    SHORTENED,
    REPLAYED,
    REORDERED,
    DROPPED,
    REFLECTED,
    /** The closing alert, as TLS would send it without encryption. */
    FORGED_CLOSE,
    CUT_BEFORE,
    CUT_INSIDE;

    boolean cuts() {
        return this == CUT_BEFORE || this == CUT_INSIDE;
    }

    /** Does it to the record with this number, and passes on the others. */
    Relay.Editor at(int index) {
        return (direction, record) -> {
            if (direction.records == index) {
                apply(direction, record);
            } else {
                direction.pass(record);
            }
        };
    }

    private void apply(Relay.Direction direction, byte[] record) {
        switch (this) {
            // In a hello, this is in the random number.
            case CHANGED -> direction.pass(flip(record, 20));
            case RETYPED -> direction.pass(flip(record, 0));
            case SHORTENED -> {
                byte[] shorter = Arrays.copyOf(record, record.length - 1);
                ByteBuffer.wrap(shorter).putChar(3, (char) (shorter.length - Relay.HEADER));
                direction.pass(shorter);
            }
            case REPLAYED ->
                direction.pass(ByteBuffer.allocate(2 * record.length)
                        .put(record)
                        .put(record)
                        .array());
            case REORDERED ->
                direction.editor = (_, next) -> {
                    direction.pass(next);
                    direction.pass(record);
                    direction.editor = Relay.Direction::pass;
                };
            case DROPPED -> {}
            case REFLECTED -> direction.back.pass(record);
            case FORGED_CLOSE -> direction.pass(new byte[] {21, 3, 3, 0, 2, 1, 0});
            case CUT_BEFORE -> direction.cut();
            case CUT_INSIDE -> {
                direction.pass(Arrays.copyOf(record, record.length - 1));
                direction.cut();
            }
        }
    }

    private static byte[] flip(byte[] record, int index) {
        record[index] ^= 1;
        return record;
    }
}
