package dev.weft.cli.perftest;

import dev.weft.WorkerAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What a thread tells its opposite before a test.
 *
 * <pre>
 * 0                8               16     24           32               40
 * | address length | record length | mark | key length | buffer address | worker address | key |
 * </pre>
 *
 * @param mark left unset by ucx_perftest; Weft puts its name there, and a digest of its parameters
 * @param key empty unless the test is one-sided
 */
@SuppressWarnings("ArrayRecordComponent") // a carrier that is never compared
record Introduction(WorkerAddress worker, long mark, long bufferAddress, byte[] key) {
    private static final int FIXED_LENGTH = 5 * Long.BYTES;

    /** The letters "Wpt" and the version of what two Weft ends add to the control protocol. */
    private static final int WEFT = 0x57707401;

    static long mark(Parameters parameters) {
        return (long) WEFT << Integer.SIZE | Integer.toUnsignedLong(parameters.digest());
    }

    boolean isWeft() {
        return mark >>> Integer.SIZE == WEFT;
    }

    static byte[] encode(List<Introduction> introductions) {
        byte[] message =
                new byte[introductions.stream().mapToInt(Introduction::length).sum()];
        ByteBuffer out = Control.littleEndian(message);
        for (Introduction each : introductions) {
            byte[] address = each.worker.toBytes();
            out.putLong(address.length).putLong(each.length()).putLong(each.mark);
            out.putLong(each.key.length)
                    .putLong(each.bufferAddress)
                    .put(address)
                    .put(each.key);
        }
        return message;
    }

    static List<Introduction> decode(byte[] message, int count) {
        ByteBuffer in = Control.littleEndian(message);
        List<Introduction> introductions = new ArrayList<>();
        while (in.remaining() >= FIXED_LENGTH) {
            long addressLength = in.getLong();
            long recordLength = in.getLong();
            long mark = in.getLong();
            long keyLength = in.getLong();
            long bufferAddress = in.getLong();
            if (recordLength != FIXED_LENGTH + addressLength + keyLength) {
                throw SocketControl.outOfStep();
            }
            WorkerAddress worker = WorkerAddress.of(take(in, addressLength));
            introductions.add(new Introduction(worker, mark, bufferAddress, take(in, keyLength)));
        }
        if (in.hasRemaining() || introductions.size() != count) {
            throw SocketControl.outOfStep();
        }
        return introductions;
    }

    private int length() {
        return FIXED_LENGTH + worker.toBytes().length + key.length;
    }

    private static byte[] take(ByteBuffer in, long length) {
        if (length < 0 || length > in.remaining()) {
            throw SocketControl.outOfStep();
        }
        byte[] bytes = new byte[(int) length];
        in.get(bytes);
        return bytes;
    }
}
