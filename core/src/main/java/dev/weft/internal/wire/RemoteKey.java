package dev.weft.internal.wire;

import dev.weft.Access;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The key of a region. Weft's starts as UCX's key for no memory domain, which is all that native UCX reads.
 *
 * <pre>
 * 0: memory domains (8), 0   8: memory type (1), 0   9: magic "WKEY" (4)   13: version (1)
 * 14: permissions (1): 1 read, 2 write, 4 atomic   15: address (8)   23: length (8)
 * 31: ticket length (1)   32: the ticket with which a peer on the same host maps the region
 * </pre>
 *
 * A later version may append fields.
 *
 * @param range absent from a native key
 */
public record RemoteKey(int memoryType, @Nullable Range range) {
    private static final int NATIVE_LENGTH = 9;
    private static final int MAGIC = 0x59454B57;
    private static final int VERSION = 1;
    private static final int FIXED_LENGTH = 32;
    private static final List<Access> PERMISSIONS = List.of(Access.READ, Access.WRITE, Access.ATOMIC);

    /** What Weft adds to a key. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Range(long address, long length, Access access, byte[] ticket) {}

    public static RemoteKey parse(byte[] bytes) {
        if (bytes.length < NATIVE_LENGTH) {
            throw new MalformedException("a remote key has at least 9 bytes, not " + bytes.length);
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int memoryType = Byte.toUnsignedInt(bytes[8]);
        if (buffer.getLong(0) != 0 || bytes.length < NATIVE_LENGTH + Integer.BYTES || buffer.getInt(9) != MAGIC) {
            return new RemoteKey(memoryType, null);
        }
        if (bytes.length < FIXED_LENGTH || bytes.length < FIXED_LENGTH + Byte.toUnsignedInt(bytes[31])) {
            throw new MalformedException("the remote key is cut short after " + bytes.length + " bytes");
        }
        long address = buffer.getLong(15);
        long length = buffer.getLong(23);
        if (bytes[13] == 0 || (address | length | address + length) < 0) {
            throw new MalformedException("the remote key is damaged: its version or range is impossible");
        }
        byte[] ticket = Arrays.copyOfRange(bytes, FIXED_LENGTH, FIXED_LENGTH + Byte.toUnsignedInt(bytes[31]));
        return new RemoteKey(memoryType, new Range(address, length, access(bytes[14]), ticket));
    }

    public static byte[] pack(Range range) {
        int bits = 0;
        for (int bit = 0; bit < PERMISSIONS.size(); bit++) {
            bits |= range.access.allows(PERMISSIONS.get(bit)) ? 1 << bit : 0;
        }
        return ByteBuffer.allocate(FIXED_LENGTH + range.ticket.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .position(NATIVE_LENGTH)
                .putInt(MAGIC)
                .put((byte) VERSION)
                .put((byte) bits)
                .putLong(range.address)
                .putLong(range.length)
                .put((byte) range.ticket.length)
                .put(range.ticket)
                .array();
    }

    private static Access access(int bits) {
        Access access = null;
        for (int bit = 0; bit < PERMISSIONS.size(); bit++) {
            if ((bits >> bit & 1) != 0) {
                access = access == null ? PERMISSIONS.get(bit) : access.and(PERMISSIONS.get(bit));
            }
        }
        if (access == null) {
            throw new MalformedException("the remote key is damaged: it permits nothing");
        }
        return access;
    }
}
