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
 * A worker's active messages. Each is copied to a block first: a handler takes the address of its data before it says
 * whether it keeps it.
 */
final class Inbox {
    private static final long REPLY_ENDPOINT_FLAG = 1;

    private final UcpWorker owner;
    private final Driver driver;
    private final Map<Integer, UcpAmRecvCallback> handlers = new HashMap<>();
    private final Map<Long, Letter> kept = new HashMap<>();
    private final BlockPool blocks = new BlockPool();
    private final Request copy;
    private boolean warnedOfNoHandler;

    /** The message whose handler is running; the innermost, if that has made progress itself. */
    private @Nullable Letter shown;

    Inbox(UcpWorker owner, Driver driver) {
        this.owner = owner;
        this.driver = driver;
        copy = driver.worker.newRequest();
        // A handler may be set between a message's arrival and its turn, so every id is taken.
        driver.worker.onOtherActiveMessages(message -> {
            Letter letter = new Letter(message);
            driver.post(letter, letter.block.byteSize());
        });
    }

    void setHandler(int id, @Nullable UcpAmRecvCallback handler) {
        driver.run(() -> {
            // Only to have the id checked.
            driver.worker.onActiveMessage(id, null);
            handlers.compute(id, (_, _) -> handler);
        });
    }

    /** Lets go of the handlers and the memory of a worker that has closed. */
    void clear() {
        handlers.clear();
        kept.clear();
        blocks.clear();
    }

    @Nullable
    Letter find(long handle) {
        for (Letter letter = shown; letter != null; letter = letter.outer) {
            if (letter.block.address() == handle) {
                return letter.data.letter;
            }
        }
        return kept.get(handle);
    }

    /** Looks the message up only under the lock. */
    UcpRequest receive(Supplier<@Nullable Letter> lookUp, long address, long length, @Nullable UcxCallback callback) {
        MemorySegment target = Buffers.around(address, length);
        driver.lock.lock();
        try {
            Letter letter = lookUp.get();
            if (letter == null) {
                throw Errors.invalid("the data is gone: it was received or released, or its handler did not keep it");
            }
            return letter.receive(target, address, length, callback);
        } finally {
            driver.lock.unlock();
        }
    }

    void release(Supplier<@Nullable Letter> lookUp) {
        driver.run(() -> {
            Letter letter = lookUp.get();
            if (letter != null) {
                letter.end(Status.OK);
            }
        });
    }

    /** One message. Its block holds the data, if that is here, and then the header. */
    final class Letter implements Driver.Event {
        private final int id;
        private final int headerLength;
        private final long headerOffset;
        private final MemorySegment block;
        private final @Nullable ActiveMessage unfetched;
        private final @Nullable UcpEndpoint reply;
        private final UcpAmData data;
        private @Nullable Letter outer;
        private boolean handled;

        private Letter(ActiveMessage message) {
            id = message.id();
            headerLength = message.headerLength();
            headerOffset = message.isDataHere() ? (message.length() + Long.BYTES - 1) & -Long.BYTES : 0;
            block = blocks.take(headerOffset + headerLength);
            message.copyHeader(block, headerOffset);
            if (message.isDataHere()) {
                message.receive(block, 0, message.length(), copy);
            }
            unfetched = message.isDataHere() ? null : message.keep();
            Endpoint sender = message.replyEndpoint();
            reply = sender == null ? null : owner.faceOf(sender);
            long flags = unfetched == null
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
            int answer = Status.REJECTED.code();
            data.letter = this;
            outer = shown;
            shown = this;
            try {
                answer = handler == null
                        ? Status.INVALID_PARAMETER.code()
                        : handler.onReceive(block.address() + headerOffset, headerLength, data, reply);
            } finally {
                shown = outer;
                outer = null;
                settle(answer);
            }
        }

        private void settle(int answer) {
            if (data.letter != null && answer == Status.IN_PROGRESS.code()) {
                kept.put(block.address(), this);
            } else {
                if (data.letter != null) {
                    end(answer < 0 ? Status.ofCode(Math.max(answer, Byte.MIN_VALUE)) : Status.OK);
                }
                blocks.give(block);
            }
            handled = true;
        }

        private UcpRequest receive(MemorySegment target, long offset, long length, @Nullable UcxCallback callback) {
            ActiveMessage source = unfetched;
            if (source != null) {
                return driver.start(callback, null, request -> {
                    source.receive(target, offset, length, request);
                    end(Status.OK);
                });
            }
            long count = Math.min(length, data.getLength());
            Buffers.copy(block, target, offset, count);
            end(Status.OK);
            return UcpRequest.received(
                    data.getLength(), count == data.getLength() ? Status.OK : Status.TRUNCATED, callback);
        }

        /** Lets go of the data. While the handler runs, the block stays for the header's sake. */
        private void end(Status answer) {
            data.letter = null;
            if (unfetched != null) {
                unfetched.reject(answer);
            }
            if (handled) {
                kept.remove(block.address());
                blocks.give(block);
            }
        }
    }
}
