package dev.weft.uct;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.transport.RemoteMemory;
import dev.weft.uct.binding.KeyReader;
import dev.weft.uct.binding.Transfer;
import java.util.Arrays;
import java.util.BitSet;

/** The remote keys that one lane has unpacked, by number. Each is libuct's key and an offset; see {@link UctDomain}. */
final class RemoteKeys {
    private final KeyReader reader;
    private final int keyLength;
    private final BitSet used = new BitSet();
    private long[] offsets = new long[4];
    private long[] values = new long[4];

    RemoteKeys(KeyReader reader, int keyLength) {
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
            offsets = Arrays.copyOf(offsets, 2 * key);
            values = Arrays.copyOf(values, 2 * key);
        }
        offsets[key] = Memory.getLong(packed);
        values[key] = reader.value();
        return key;
    }

    /** A transfer has its own copy of its key, so the number is free at once. */
    void release(long key) {
        used.clear((int) key);
    }

    void setRemote(Transfer transfer, long key, long publishedAddress) {
        transfer.setRemote(values[(int) key], publishedAddress + offsets[(int) key]);
    }
}
