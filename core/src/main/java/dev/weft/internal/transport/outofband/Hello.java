package dev.weft.internal.transport.outofband;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.transport.PairedLane;
import dev.weft.internal.transport.PairedLaneFactory;
import dev.weft.internal.transport.TransportAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The one message that each end of an out-of-band connection sends. A later version may append fields.
 *
 * <pre>
 * version (1)   the uuid of the accepting worker (8)
 * the device: checksum (2)   domain (1)   device address (1 + n)   interface address (1 + n)
 * endpoint address (1 + n)
 * optional: the address of the accepting device that the connecting end has chosen (1 + n)
 * </pre>
 */
@SuppressWarnings("ArrayRecordComponent")
record Hello(long uuid, TransportAddress device, byte[] endpoint, byte[] chosenDevice) {
    private static final int VERSION = 1;
    private static final int MAX_LENGTH = 1024;

    static byte[] pack(long uuid, PairedLane lane, byte[] chosenDevice) {
        ByteBuffer output = begin().putLong(uuid);
        writeDevice(output, lane.address());
        writeCounted(output, lane.endpointAddress());
        if (chosenDevice.length > 0) {
            writeCounted(output, chosenDevice);
        }
        return finish(output);
    }

    /**
     * Reads one that must name this worker.
     *
     * @throws WeftException if it is damaged, or names another
     */
    static Hello parse(byte[] bytes, long expectedUuid) {
        try {
            ByteBuffer input = open(bytes);
            Hello hello = new Hello(
                    input.getLong(),
                    readDevice(input),
                    readCounted(input),
                    input.hasRemaining() ? readCounted(input) : PairedLaneFactory.ANY_DEVICE);
            if (hello.uuid != expectedUuid) {
                throw new WeftException(
                        Status.UNREACHABLE.withDetail("the out-of-band connection reached another worker"));
            }
            return hello;
        } catch (BufferUnderflowException truncated) {
            throw new WeftException(
                    Status.PROTOCOL_ERROR.withDetail("a hello is cut short after " + bytes.length + " bytes"));
        }
    }

    static ByteBuffer begin() {
        return ByteBuffer.allocate(MAX_LENGTH).order(ByteOrder.LITTLE_ENDIAN).put((byte) VERSION);
    }

    static byte[] finish(ByteBuffer output) {
        byte[] bytes = new byte[output.position()];
        output.get(0, bytes);
        return bytes;
    }

    /** Skips the version, since every version starts with the fields of the first. */
    static ByteBuffer open(byte[] bytes) {
        ByteBuffer input = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        input.get();
        return input;
    }

    static void writeDevice(ByteBuffer output, TransportAddress device) {
        output.putShort((short) device.checksum()).put((byte) device.domain());
        writeCounted(output, device.device());
        writeCounted(output, device.port());
    }

    static TransportAddress readDevice(ByteBuffer input) {
        int checksum = Short.toUnsignedInt(input.getShort());
        int domain = Byte.toUnsignedInt(input.get());
        return new TransportAddress(checksum, readCounted(input), readCounted(input), domain, 0);
    }

    static void writeCounted(ByteBuffer output, byte[] bytes) {
        output.put((byte) bytes.length).put(bytes);
    }

    static byte[] readCounted(ByteBuffer input) {
        byte[] bytes = new byte[Byte.toUnsignedInt(input.get())];
        input.get(bytes);
        return bytes;
    }
}
