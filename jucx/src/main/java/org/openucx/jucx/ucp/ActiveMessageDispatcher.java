package org.openucx.jucx.ucp;

import dev.weft.ActiveMessage;
import dev.weft.Endpoint;
import dev.weft.Request;
import dev.weft.Status;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.openucx.jucx.UcxCallback;

/**
 * Delivers a worker's active messages to JUCX handlers. Each message is first copied to a native block, because a
 * handler takes the data's address before it says whether it keeps the data.
 */
final class ActiveMessageDispatcher {
    private static final long REPLY_ENDPOINT_FLAG = 1;

    private final UcpWorker owner;
    private final WorkerAdapter workerAdapter;
    private final Map<Integer, UcpAmRecvCallback> handlers = new HashMap<>();
    private final Map<Long, ReceivedMessage> kept = new HashMap<>();
    private final BlockPool blocks = new BlockPool();
    private final Request copyRequest;
    private boolean warnedOfNoHandler;

    /** The message whose handler is running. If handlers nest by calling progress, it is the innermost. */
    private @Nullable ReceivedMessage current;

    ActiveMessageDispatcher(UcpWorker owner, WorkerAdapter workerAdapter) {
        this.owner = owner;
        this.workerAdapter = workerAdapter;
        copyRequest = workerAdapter.worker.newRequest();
        // Take every id, because a handler may be set after a message has arrived but before its event runs.
        workerAdapter.worker.onOtherActiveMessages(message -> {
            ReceivedMessage received = new ReceivedMessage(message);
            workerAdapter.post(received, received.block.byteSize());
        });
    }

    void setHandler(int id, @Nullable UcpAmRecvCallback handler) {
        workerAdapter.run(() -> {
            // This only makes Weft validate the id.
            workerAdapter.worker.onActiveMessage(id, null);
            handlers.compute(id, (_, _) -> handler);
        });
    }

    /** Releases the handlers and the memory of a closed worker. */
    void clear() {
        handlers.clear();
        kept.clear();
        blocks.clear();
    }

    /** Returns the message with this data handle, or null if its data is gone. The caller holds the lock. */
    @Nullable
    ReceivedMessage find(long handle) {
        for (ReceivedMessage received = current; received != null; received = received.outer) {
            if (received.block.address() == handle) {
                return received.data.received;
            }
        }
        return kept.get(handle);
    }

    /** Copies or fetches the data of a message. It takes a supplier because the lookup needs the lock. */
    UcpRequest receive(
            Supplier<@Nullable ReceivedMessage> lookUp, long address, long length, @Nullable UcxCallback callback) {
        MemorySegment target = Buffers.addressSpaceFor(address, length);
        workerAdapter.lock.lock();
        try {
            ReceivedMessage received = lookUp.get();
            if (received == null) {
                throw Errors.invalid("the data is gone: it was received or released, or its handler did not keep it");
            }
            return received.receive(target, address, length, callback);
        } finally {
            workerAdapter.lock.unlock();
        }
    }

    void release(Supplier<@Nullable ReceivedMessage> lookUp) {
        workerAdapter.run(() -> {
            ReceivedMessage received = lookUp.get();
            if (received != null) {
                received.releaseData(Status.OK);
            }
        });
    }

    /** One message. Its block holds the data of an eager message, and then the header. */
    final class ReceivedMessage implements WorkerAdapter.Event {
        private final int id;
        private final int headerLength;
        private final long headerOffset;
        private final MemorySegment block;
        /** Null for an eager message. */
        private final @Nullable ActiveMessage rendezvous;

        private final @Nullable UcpEndpoint reply;
        private final UcpAmData data;
        /** While the handler runs, the message whose handler was running when it started. */
        private @Nullable ReceivedMessage outer;

        private boolean handlerReturned;

        private ReceivedMessage(ActiveMessage message) {
            id = message.id();
            headerLength = message.headerLength();
            headerOffset = message.isDataHere() ? (message.length() + Long.BYTES - 1) & -Long.BYTES : 0;
            block = blocks.acquire(headerOffset + headerLength);
            message.copyHeader(block, headerOffset);
            if (message.isDataHere()) {
                message.receive(block, 0, message.length(), copyRequest);
            }
            rendezvous = message.isDataHere() ? null : message.keep();
            Endpoint sender = message.replyEndpoint();
            reply = sender == null ? null : owner.replyEndpointFor(sender);
            long flags = rendezvous == null
                    ? UcpConstants.UCP_AM_RECV_ATTR_FLAG_DATA
                    : UcpConstants.UCP_AM_RECV_ATTR_FLAG_RNDV;
            data = new UcpAmData(
                    owner, block.address(), message.length(), reply == null ? flags : flags | REPLY_ENDPOINT_FLAG);
        }

        @Override
        public void run() {
            UcpAmRecvCallback handler = handlers.get(id);
            if (handler == null && !warnedOfNoHandler) {
                warnedOfNoHandler = true;
                System.getLogger("dev.weft")
                        .log(Level.WARNING, "dropped an active message, because id " + id + " has no handler");
            }
            int status = Status.REJECTED.code();
            data.received = this;
            outer = current;
            current = this;
            try {
                status = handler == null
                        ? Status.INVALID_PARAMETER.code()
                        : handler.onReceive(block.address() + headerOffset, headerLength, data, reply);
            } finally {
                current = outer;
                outer = null;
                onHandlerReturned(status);
            }
        }

        private void onHandlerReturned(int status) {
            if (data.received != null && status == Status.IN_PROGRESS.code()) {
                kept.put(block.address(), this);
            } else {
                if (data.received != null) {
                    releaseData(status < 0 ? Status.ofCode(Math.max(status, Byte.MIN_VALUE)) : Status.OK);
                }
                blocks.release(block);
            }
            handlerReturned = true;
        }

        private UcpRequest receive(MemorySegment target, long offset, long length, @Nullable UcxCallback callback) {
            ActiveMessage source = rendezvous;
            if (source != null) {
                return workerAdapter.start(callback, null, request -> {
                    source.receive(target, offset, length, request);
                    releaseData(Status.OK);
                });
            }
            long count = Math.min(length, data.getLength());
            Buffers.copy(block, target, offset, count);
            releaseData(Status.OK);
            return UcpRequest.received(
                    data.getLength(), count == data.getLength() ? Status.OK : Status.TRUNCATED, callback);
        }

        /** Gives up the data. The block stays until the handler has returned, because it also holds the header. */
        private void releaseData(Status status) {
            data.received = null;
            if (rendezvous != null) {
                rendezvous.reject(status);
            }
            if (handlerReturned) {
                kept.remove(block.address());
                blocks.release(block);
            }
        }
    }
}
