package dev.weft.fuzz;

import dev.weft.internal.security.Claimant;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/**
 * The other end of a TLS handshake: a real engine, whose output a fuzzer edits before it is sent. So every run starts from a
 * real ClientHello or ServerHello, and the corpus holds no key.
 */
@SuppressWarnings("ByteBufferBackingArray")
final class TlsPeer {
    private static final int HEADER_LENGTH = 5;
    private static final int ROOM = 34 * 1024;

    /** What the engine has decrypted. */
    final ByteArrayOutputStream plaintext = new ByteArrayOutputStream();

    private final Claimant claimant;
    private final SSLEngine engine;
    private final ByteBuffer scratch = ByteBuffer.allocate(ROOM);
    private byte[] received = {};
    private int consumed;
    private byte[] draft = {};
    private boolean failed;
    private boolean finished;

    TlsPeer(Claimant claimant, boolean isClient) {
        this.claimant = claimant;
        engine = claimant.newEngine(isClient);
    }

    /** Tells whether the worker has any right to let it in. */
    boolean mayBeAuthenticated() {
        return claimant == Claimant.GENUINE && finished;
    }

    void receive(byte[] bytes) {
        received = splice(received, received.length, 0, bytes);
    }

    /** Runs the engine on what has been received, and adds its answer to the draft. */
    void answer() {
        try {
            boolean moved = !failed;
            while (moved) {
                moved = switch (engine.getHandshakeStatus()) {
                    case NEED_TASK -> {
                        engine.getDelegatedTask().run();
                        yield true;
                    }
                    case NEED_WRAP -> wrap(new byte[0]);
                    default -> unwrap();
                };
            }
        } catch (SSLException | RuntimeException refused) {
            failed = true;
            encrypt(new byte[0]);
        }
    }

    private boolean unwrap() throws SSLException {
        SSLEngineResult result =
                engine.unwrap(ByteBuffer.wrap(received, consumed, received.length - consumed), scratch.clear());
        finished |= result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.FINISHED;
        plaintext.write(scratch.array(), 0, scratch.position());
        consumed += result.bytesConsumed();
        return result.bytesConsumed() > 0;
    }

    private boolean wrap(byte[] bytes) throws SSLException {
        SSLEngineResult result = engine.wrap(ByteBuffer.wrap(bytes), scratch.clear());
        finished |= result.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.FINISHED;
        append(Arrays.copyOf(scratch.array(), scratch.position()));
        return result.bytesProduced() > 0;
    }

    /** Adds a record to the draft: these bytes, or else what the engine has to say. */
    void encrypt(byte[] bytes) {
        try {
            wrap(bytes);
        } catch (SSLException | RuntimeException refused) {
            failed = true;
        }
    }

    /** Takes up to so many bytes of the draft. */
    byte[] take(int most) {
        byte[] taken = Arrays.copyOf(draft, Math.min(most, draft.length));
        draft = splice(draft, 0, taken.length, new byte[0]);
        return taken;
    }

    byte[] takeAll() {
        return take(draft.length);
    }

    void edit(Input input) {
        int kind = input.next() % 10;
        int place = (int) input.number(2) % (draft.length + 1);
        int count = input.next();
        switch (kind) {
            case 0 -> draft = splice(draft, place, 1, new byte[] {(byte) count});
            case 1 -> draft = splice(draft, place, count % 16, input.bytes(count % 16));
            case 2 -> draft = splice(draft, place, 0, input.bytes(count));
            case 3 -> draft = splice(draft, place, count, new byte[0]);
            case 4 -> append(record(20 + count % 4, input.bytes(input.next())));
            case 5 -> append(received);
            case 6 -> encrypt(input.bytes(count));
            case 7 -> repairLengths();
            case 8 -> splitFirstRecord(1 + count);
            default -> {
                engine.closeOutbound();
                encrypt(new byte[0]);
            }
        }
        draft = take(ROOM);
    }

    /** Makes the draft one record with one handshake message, so that an edit which moved bytes gets past the framing. */
    private void repairLengths() {
        if (draft.length >= HEADER_LENGTH + Integer.BYTES) {
            ByteBuffer.wrap(draft)
                    .putShort(3, (short) (draft.length - HEADER_LENGTH))
                    .putInt(
                            HEADER_LENGTH,
                            (draft[HEADER_LENGTH] << 24) | (draft.length - HEADER_LENGTH - Integer.BYTES));
        }
    }

    private void splitFirstRecord(int pieceLength) {
        if (draft.length > HEADER_LENGTH) {
            byte[] first = take(
                    HEADER_LENGTH + Short.toUnsignedInt(ByteBuffer.wrap(draft).getShort(3)));
            ByteArrayOutputStream pieces = new ByteArrayOutputStream();
            for (int start = HEADER_LENGTH; start < first.length; start += pieceLength) {
                pieces.writeBytes(record(
                        first[0], Arrays.copyOfRange(first, start, Math.min(first.length, start + pieceLength))));
            }
            draft = splice(draft, 0, 0, pieces.toByteArray());
        }
    }

    static byte[] record(int type, byte[] body) {
        return ByteBuffer.allocate(HEADER_LENGTH + body.length)
                .put((byte) type)
                .putShort((short) 0x0303)
                .putShort((short) body.length)
                .put(body)
                .array();
    }

    private void append(byte[] bytes) {
        draft = splice(draft, draft.length, 0, bytes);
    }

    static byte[] splice(byte[] bytes, int start, int removed, byte[] inserted) {
        int end = Math.min(bytes.length, start + removed);
        return ByteBuffer.allocate(start + inserted.length + bytes.length - end)
                .put(bytes, 0, start)
                .put(inserted)
                .put(bytes, end, bytes.length - end)
                .array();
    }
}
