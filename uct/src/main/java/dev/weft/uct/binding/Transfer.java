package dev.weft.uct.binding;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.foreign.Downcalls;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.BufferPool;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A reusable put, get or atomic, which its endpoint frees. It is described, started, and described again once it is
 * done. Its block of native memory holds its completion, an atomic's result, and a direct access's {@code uct_iov_t}.
 */
public final class Transfer {
    private static final int RESULT = Endpoint.COMPLETION_LENGTH;
    private static final int IOV = RESULT + Long.BYTES;
    private static final int BLOCK_SIZE = IOV + Layout.IOV_SIZE;

    /** The unpack callback of a copying get, which has the signature of {@code memcpy}. */
    private static final long COPY = Libc.function("memcpy").address();

    public static final Status UNPINNED =
            Status.INVALID_BUFFER.withDetail("a region was closed while it was an operation's buffer");

    private enum Kind {
        PUT,
        GET,
        ADD,
        COMPARE_AND_SWAP
    }

    private final Endpoint endpoint;
    private final BufferPool.Block memory;
    private final long block;
    private Kind kind = Kind.PUT;
    private long key;
    private long remote;
    private long local;
    private int length;
    private @Nullable MemoryHandle memoryHandle;
    private long operand;
    private long replacement;
    private BufferPool.@Nullable Block staging;

    Transfer(Endpoint endpoint) {
        this.endpoint = endpoint;
        memory = endpoint.owner.buffers.take(BLOCK_SIZE);
        block = memory.address;
        Memory.clear(block, BLOCK_SIZE);
    }

    public void setRemote(long remoteKey, long remoteAddress) {
        key = remoteKey;
        remote = remoteAddress;
    }

    /** Without a memory handle, the driver copies the bytes as it starts. */
    public void put(long source, int count, @Nullable MemoryHandle sourceHandle) {
        describe(Kind.PUT, source, count, sourceHandle);
    }

    public void get(long target, int count, MemoryHandle targetHandle) {
        describe(Kind.GET, target, count, targetHandle);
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
        return memoryHandle != null;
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
            status = memoryHandle == null ? startCopied() : startDirect(memoryHandle);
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

    /** Returns where a get without a memory handle has put its bytes, or an atomic the earlier word; else 0. */
    public long result() {
        return kind == Kind.PUT || memoryHandle != null ? 0 : local;
    }

    /** Releases the result and the memory handle. The driver must not be using it. */
    public void clear() {
        if (staging != null) {
            endpoint.owner.buffers.give(staging);
            staging = null;
        }
        memoryHandle = null;
    }

    void free() {
        clear();
        endpoint.owner.buffers.give(memory);
    }

    private void describe(Kind newKind, long address, int count, @Nullable MemoryHandle newHandle) {
        kind = newKind;
        local = address;
        length = count;
        memoryHandle = newHandle;
    }

    private int startCopied() {
        Operations operations = endpoint.owner.operations;
        long sender = endpoint.address;
        return switch (kind) {
            case PUT ->
                length <= endpoint.owner.capabilities().access().shortLimit()
                        ? (byte) Downcalls.call(operations.putShort(), sender, local, length, remote, key, 0)
                        : Math.min(Layout.OK, (int) Downcalls.call(
                                operations.putCopy(),
                                sender,
                                Upcalls.PACK,
                                endpoint.preparePack(local, length),
                                remote,
                                key,
                                0));
            case GET -> {
                if (local == 0) {
                    staging = endpoint.owner.buffers.take(length);
                    local = staging.address;
                }
                yield call(operations.getCopy(), COPY, local, length, remote, key);
            }
            case ADD -> call(operations.fetch(), Layout.ATOMIC_ADD, operand, local, remote, key);
            case COMPARE_AND_SWAP -> call(operations.compareAndSwap(), operand, replacement, remote, key, local);
        };
    }

    private int startDirect(MemoryHandle handle) {
        Operations operations = endpoint.owner.operations;
        MemorySegment function = kind == Kind.PUT ? operations.putDirect() : operations.getDirect();
        long iov = block + IOV;
        Memory.putLong(iov + Layout.IOV_ADDRESS, local);
        Memory.putLong(iov + Layout.IOV_LENGTH, length);
        Memory.putInt(iov + Layout.IOV_COUNT, 1);
        synchronized (handle) {
            if (handle.registration() == 0) {
                throw new WeftException(UNPINNED);
            }
            Memory.putLong(iov + Layout.IOV_REGISTRATION, handle.registration());
            return (byte) Downcalls.call(function, endpoint.address, iov, 1, remote, key, block);
        }
    }

    private int call(MemorySegment function, long second, long third, long fourth, long fifth, long sixth) {
        return (byte) Downcalls.call(function, endpoint.address, second, third, fourth, fifth, sixth, block);
    }
}
