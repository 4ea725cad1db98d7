package dev.weft.internal.wire;

import dev.weft.internal.security.Token;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Weft only. The first frame in each direction of a lane that is to join a group. The request can also be the first message
 * to a listener, with the status {@link #CONTROL_STATUS}.
 *
 * <pre>
 * 0: uuid of the accepting worker (8)   8: token (16)   24: epoch (4)   28: position up to which all is delivered (8)
 * </pre>
 *
 * @param token the one in the receiver's {@link GroupStart}. In a reply, any other says that there is no such group
 * @param epoch how often the connecting side has lost its last lane. It replaces the lanes of earlier epochs
 */
public record GroupJoin(long uuid, Token token, int epoch, long delivered) {
    public static final int CONTROL_STATUS = 1;

    public static final int LENGTH = 36;

    public static GroupJoin parse(byte[] bytes) {
        Fields.require(bytes.length, LENGTH, "a group's join");
        ByteBuffer input = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return new GroupJoin(input.getLong(), Token.read(input), input.getInt(), input.getLong());
    }

    public byte[] toBytes() {
        ByteBuffer output = ByteBuffer.allocate(LENGTH).order(ByteOrder.LITTLE_ENDIAN);
        token.write(output.putLong(uuid));
        return output.putInt(epoch).putLong(delivered).array();
    }
}
