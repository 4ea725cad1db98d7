package dev.weft.uct;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.uct.binding.KeyReader;
import dev.weft.uct.binding.Transfer;
import java.util.Arrays;
import java.util.BitSet;

/** The keys that one lane has unpacked, each of which is two words, under numbers. See {@link DeviceMemory}. */
final class PeerKeys {
    private final KeyReader reader;
    private final int keyLength;
    private final BitSet used = new BitSet();
    private long[] shifts = new long[4];
    private long[] values = new long[4];

    PeerKeys(KeyReader reader, int keyLength) {
        this.reader = reader;
        this.keyLength = keyLength;
    }

    long unpack(long packed, int length) {
        if (length != keyLength || !reader.unpack(packed + Long.BYTES)) {
            return RemoteMemory.NO_KEY;
        }
        int key = used.nextClearBit(0);
        used.set(key);
        if (key == values.length) {
            shifts = Arrays.copyOf(shifts, 2 * key);
            values = Arrays.copyOf(values, 2 * key);
        }
        shifts[key] = Memory.getLong(packed);
        values[key] = reader.value();
        return key;
    }

    /** A transfer that was aimed has its own copy. */
    void release(long key) {
        used.clear((int) key);
    }

    void aim(Transfer transfer, long key, long publishedAddress) {
        transfer.aim(values[(int) key], publishedAddress + shifts[(int) key]);
    }
}
