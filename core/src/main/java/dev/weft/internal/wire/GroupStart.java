package dev.weft.internal.wire;

import dev.weft.internal.memory.Memory;
import dev.weft.internal.security.Token;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Weft only. The frames that follow it on this lane have positions. The other side answers with its own.
 *
 * <pre>
 * 0: position of the next frame (8)   8: token (16)   24: window (4)   28: most links (1)
 * 29: a worker address, if the sender accepts lanes
 * </pre>
 *
 * @param token what the other side must show on each further lane
 * @param window how many bytes the sender can hold out of order
 * @param mostLinks how many links the sender allows the group
 */
public record GroupStart(
        long position,
        Token token,
        int window,
        int mostLinks,
        @Nullable Address address) {
    private static final int FIXED_LENGTH = 29;

    public static GroupStart parse(long body, int length) {
        Fields.require(length, FIXED_LENGTH, "a group's start");
        ByteBuffer input = ByteBuffer.wrap(Memory.getBytes(body, FIXED_LENGTH)).order(ByteOrder.LITTLE_ENDIAN);
        return new GroupStart(
                Fields.length(body),
                Token.read(input.position(Long.BYTES)),
                input.getInt(),
                Byte.toUnsignedInt(input.get()),
                length == FIXED_LENGTH
                        ? null
                        : AddressFormat.parseWorker(Memory.getBytes(body + FIXED_LENGTH, length - FIXED_LENGTH)));
    }

    public byte[] toBytes() {
        byte[] packed = address == null ? new byte[0] : AddressFormat.packWorker(address);
        ByteBuffer output = ByteBuffer.allocate(FIXED_LENGTH + packed.length).order(ByteOrder.LITTLE_ENDIAN);
        token.write(output.putLong(position));
        return output.putInt(window).put((byte) mostLinks).put(packed).array();
    }
}
