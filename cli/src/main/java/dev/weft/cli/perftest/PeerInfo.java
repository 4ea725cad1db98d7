package dev.weft.cli.perftest;

import dev.weft.WorkerAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What each thread sends to the peer's thread of the same index before a test.
 *
 * <pre>
 * 0                8               16     24           32               40
 * | address length | record length | mark | key length | buffer address | worker address | key |
 * </pre>
 *
 * @param mark left unset by ucx_perftest; Weft puts its name there, and a digest of its parameters and of
 *     whether it resumes
 * @param key empty unless the test is one-sided
 */
@SuppressWarnings("ArrayRecordComponent") // instances are never compared
record PeerInfo(WorkerAddress worker, long mark, long bufferAddress, byte[] key) {
    private static final int FIXED_LENGTH = 5 * Long.BYTES;

    /** The letters "Wpt" and the version of what two Weft ends add to the control protocol. */
    private static final int WEFT = 0x57707401;

    private static final int RESUMES = 0x52736d65;

    static long mark(Parameters parameters, boolean resumes) {
        return (long) WEFT << Integer.SIZE | Integer.toUnsignedLong(parameters.digest() ^ (resumes ? RESUMES : 0));
    }

    boolean isWeft() {
        return mark >>> Integer.SIZE == WEFT;
    }

    static byte[] encode(List<PeerInfo> infos) {
        byte[] message = new byte[infos.stream().mapToInt(PeerInfo::length).sum()];
        ByteBuffer out = Control.littleEndian(message);
        for (PeerInfo each : infos) {
            byte[] address = each.worker.toBytes();
            out.putLong(address.length).putLong(each.length()).putLong(each.mark);
            out.putLong(each.key.length)
                    .putLong(each.bufferAddress)
                    .put(address)
                    .put(each.key);
        }
        return message;
    }

    static List<PeerInfo> decode(byte[] message, int count) {
        ByteBuffer in = Control.littleEndian(message);
        List<PeerInfo> infos = new ArrayList<>();
        while (in.remaining() >= FIXED_LENGTH) {
            long addressLength = in.getLong();
            long recordLength = in.getLong();
            long mark = in.getLong();
            long keyLength = in.getLong();
            long bufferAddress = in.getLong();
            if (recordLength != FIXED_LENGTH + addressLength + keyLength) {
                throw SocketControl.outOfSync();
            }
            WorkerAddress worker = WorkerAddress.of(take(in, addressLength));
            infos.add(new PeerInfo(worker, mark, bufferAddress, take(in, keyLength)));
        }
        if (in.hasRemaining() || infos.size() != count) {
            throw SocketControl.outOfSync();
        }
        return infos;
    }

    private int length() {
        return FIXED_LENGTH + worker.toBytes().length + key.length;
    }

    private static byte[] take(ByteBuffer in, long length) {
        if (length < 0 || length > in.remaining()) {
            throw SocketControl.outOfSync();
        }
        byte[] bytes = new byte[(int) length];
        in.get(bytes);
        return bytes;
    }
}
