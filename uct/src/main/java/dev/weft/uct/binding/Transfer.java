package dev.weft.uct.binding;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One put, get or atomic at a time on an endpoint, which frees it. It is described, started, and described anew once it
 * is done. Its block holds its completion, an atomic's result and the range of a direct access.
 */
public final class Transfer {
    private static final int RESULT = Endpoint.COMPLETION_ROOM;
    private static final int PIECE = RESULT + Long.BYTES;
    private static final int BLOCK_SIZE = PIECE + Layout.PIECE_SIZE;

    /** A get's callback has this function's signature. */
    private static final long COPY = Calls.libc("memcpy").address();

    private static final Status UNPINNED =
            Status.INVALID_BUFFER.withDetail("a region was closed while it was an operation's buffer");

    private enum Kind {
        PUT,
        GET,
        ADD,
        COMPARE_AND_SWAP
    }

    private final Endpoint endpoint;
    private final long block;
    private Kind kind = Kind.PUT;
    private long key;
    private long remote;
    private long local;
    private int length;
    private @Nullable Pin pin;
    private long operand;
    private long replacement;
    private long staging;

    Transfer(Endpoint endpoint) {
        this.endpoint = endpoint;
        block = Blocks.allocate(BLOCK_SIZE);
        Memory.clear(block, BLOCK_SIZE);
    }

    public void aim(long remoteKey, long remoteAddress) {
        key = remoteKey;
        remote = remoteAddress;
    }

    /** Without a pin, the driver copies the bytes as it starts. */
    public void put(long source, int count, @Nullable Pin sourcePin) {
        describe(Kind.PUT, source, count, sourcePin);
    }

    public void get(long target, int count, Pin targetPin) {
        describe(Kind.GET, target, count, targetPin);
    }

    /** Gets into memory of its own. */
    public void get(int count) {
        describe(Kind.GET, 0, count, null);
    }

    public void add(long amount) {
        describe(Kind.ADD, block + RESULT, Long.BYTES, null);
        operand = amount;
    }

    public void compareAndSwap(long expected, long newWord) {
        describe(Kind.COMPARE_AND_SWAP, block + RESULT, Long.BYTES, null);
        operand = expected;
        replacement = newWord;
    }

    /** Tells whether the device itself touches the caller's memory. */
    public boolean isDirect() {
        return pin != null;
    }

    public int length() {
        return length;
    }

    /** Returns false if the driver had no resource, or the endpoint has failed. */
    public boolean start() {
        if (!endpoint.isReady()) {
            return false;
        }
        endpoint.prepare(block);
        int status;
        try {
            status = pin == null ? startCopied() : startDirect(pin);
        } catch (WeftException failure) {
            endpoint.fail(failure.status());
            return false;
        }
        if (status == Layout.OK) {
            Memory.putInt(block + Layout.COMPLETION_COUNT, 0);
        }
        return endpoint.onTransferStarted(status, kind == Kind.PUT);
    }

    /** Tells whether it has succeeded since it was started. */
    public boolean isDone() {
        return Memory.getInt(block + Layout.COMPLETION_COUNT) == 0
                && Memory.getByte(block + Layout.COMPLETION_STATUS) == Layout.OK;
    }

    /** Returns where a get without a pin has put its bytes, or an atomic the earlier word; else 0. */
    public long result() {
        return kind == Kind.PUT || pin != null ? 0 : local;
    }

    /** Lets go of the result and the pin. The driver must not be using it. */
    public void clear() {
        Blocks.free(staging);
        staging = 0;
        pin = null;
    }

    void free() {
        clear();
        Blocks.free(block);
    }

    private void describe(Kind newKind, long address, int count, @Nullable Pin newPin) {
        kind = newKind;
        local = address;
        length = count;
        pin = newPin;
    }

    private int startCopied() {
        Operations operations = endpoint.owner.operations;
        long through = endpoint.address;
        return switch (kind) {
            case PUT ->
                length <= endpoint.owner.capabilities().access().shortLimit()
                        ? (byte) Calls.call(operations.putShort(), through, local, length, remote, key, 0)
                        : Math.min(Layout.OK, (int) Calls.call(
                                operations.putCopy(),
                                through,
                                Upcalls.PACK,
                                endpoint.offer(local, length),
                                remote,
                                key,
                                0));
            case GET -> {
                if (local == 0) {
                    staging = Blocks.allocate(length);
                    local = staging;
                }
                yield call(operations.getCopy(), COPY, local, length, remote, key);
            }
            case ADD -> call(operations.fetch(), Layout.ATOMIC_ADD, operand, local, remote, key);
            case COMPARE_AND_SWAP -> call(operations.compareAndSwap(), operand, replacement, remote, key, local);
        };
    }

    private int startDirect(Pin region) {
        Operations operations = endpoint.owner.operations;
        MemorySegment function = kind == Kind.PUT ? operations.putDirect() : operations.getDirect();
        long piece = block + PIECE;
        Memory.putLong(piece + Layout.PIECE_ADDRESS, local);
        Memory.putLong(piece + Layout.PIECE_LENGTH, length);
        Memory.putInt(piece + Layout.PIECE_COUNT, 1);
        synchronized (region) {
            if (region.registration() == 0) {
                throw new WeftException(UNPINNED);
            }
            Memory.putLong(piece + Layout.PIECE_REGISTRATION, region.registration());
            return (byte) Calls.call(function, endpoint.address, piece, 1, remote, key, block);
        }
    }

    private int call(MemorySegment function, long second, long third, long fourth, long fifth, long sixth) {
        return (byte) Calls.call(function, endpoint.address, second, third, fourth, fifth, sixth, block);
    }
}
