package dev.weft;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A worker's address in UCX's format, which the application passes to peers out of band. Immutable. */
public final class WorkerAddress {
    private final byte[] bytes;

    private WorkerAddress(byte[] bytes) {
        this.bytes = bytes;
    }

    /**
     * Copies the address of a Weft or native UCX worker, without checking it. {@link Worker#connect(WorkerAddress)}
     * throws {@link IllegalArgumentException} if the address is malformed, and ignores any bytes after its end. This
     * object keeps such bytes, and they count in {@link #equals} and {@link #toBytes()}.
     */
    public static WorkerAddress of(byte[] bytes) {
        return new WorkerAddress(bytes.clone());
    }

    /** Returns a copy of the bytes. */
    public byte[] toBytes() {
        return bytes.clone();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WorkerAddress that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** Returns the bytes in hexadecimal. */
    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes);
    }
}
