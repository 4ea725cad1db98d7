package dev.weft.cli.perftest;

import java.nio.ByteBuffer;
import java.util.function.UnaryOperator;

/** The vote of two ends, over their control connection. A native peer knows only {@link #anyContinues}. */
final class PairVote implements Vote {
    private static final byte STOP = 0;
    private static final byte CONTINUE = 1;

    private final UnaryOperator<byte[]> exchange;

    PairVote(UnaryOperator<byte[]> exchange) {
        this.exchange = exchange;
    }

    @Override
    public boolean anyContinues(boolean continues) {
        byte[] answer = exchange.apply(new byte[] {continues ? CONTINUE : STOP});
        if (answer.length != 1) {
            throw SocketControl.outOfSync();
        }
        return continues || answer[0] != STOP;
    }

    @Override
    public long agree(long count, boolean continues) {
        byte[] offer = new byte[Long.BYTES + 1];
        Control.littleEndian(offer).putLong(count).put(continues ? CONTINUE : STOP);
        ByteBuffer answer = Control.littleEndian(exchange.apply(offer));
        if (answer.capacity() != offer.length) {
            throw SocketControl.outOfSync();
        }
        long agreed = Math.min(count, answer.getLong());
        return continues || answer.get() == CONTINUE ? agreed : 0;
    }
}
