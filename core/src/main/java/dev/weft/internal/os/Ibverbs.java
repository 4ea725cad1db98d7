package dev.weft.internal.os;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.foreign.Downcalls;
import dev.weft.internal.foreign.Libc;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;

/**
 * Calls libibverbs, whose objects are raw pointers here. A failure is a negated {@link Errno}, whether the function
 * returns a pointer or a number. {@link VerbsLayout} describes the structures.
 */
@SuppressWarnings("restricted")
public final class Ibverbs {
    /** The unversioned name comes only with the development package. */
    private static final String LIBRARY = "libibverbs.so.1";

    private static final int RLIMIT_MEMLOCK = 8;
    private static final int F_SETFL = 4;
    private static final int O_NONBLOCK = 0x800;

    private final SymbolLookup library;
    private final MemorySegment getEvent;
    private final MemorySegment acknowledgeEvents;

    /** The data path of one open device. These functions have no symbol: the headers inline a call through a pointer. */
    public static final class DataPath {

        private final MemorySegment poll;
        private final MemorySegment notify;
        private final MemorySegment postSend;
        private final MemorySegment postReceive;
        private final MemorySegment postOwnReceive;

        public DataPath(long context) {
            poll = MemorySegment.ofAddress(Memory.getLong(context + VerbsLayout.CONTEXT_POLL_CQ));
            notify = MemorySegment.ofAddress(Memory.getLong(context + VerbsLayout.CONTEXT_REQ_NOTIFY_CQ));
            postSend = MemorySegment.ofAddress(Memory.getLong(context + VerbsLayout.CONTEXT_POST_SEND));
            postReceive = MemorySegment.ofAddress(Memory.getLong(context + VerbsLayout.CONTEXT_POST_SRQ_RECV));
            postOwnReceive = MemorySegment.ofAddress(Memory.getLong(context + VerbsLayout.CONTEXT_POST_RECV));
        }

        /** Returns how many completions it stored, or a negative number. */
        public int poll(long queue, long completions, int limit) {
            // Polling only reads memory. Posting cannot be critical, because a software device enters the kernel.
            return (int) Downcalls.callCritical(poll, queue, limit, completions);
        }

        /** Asks for an event at the queue's next completion. */
        public int requestEvent(long queue) {
            return call(notify, queue, 0, 0);
        }

        /** Posts a chain of requests. On failure it stores at {@code refused} the first one that was not taken. */
        public int postSends(long queuePair, long first, long refused) {
            return call(postSend, queuePair, first, refused);
        }

        /** As {@link #postSends}. */
        public int postReceives(long sharedQueue, long first, long refused) {
            return call(postReceive, sharedQueue, first, refused);
        }

        /** As {@link #postSends}, for a queue pair that has a receive queue of its own. */
        public int postOwnReceives(long queuePair, long first, long refused) {
            return call(postOwnReceive, queuePair, first, refused);
        }

        private static int call(MemorySegment function, long first, long second, long third) {
            return -Math.abs((int) Downcalls.call(function, first, second, third));
        }
    }

    private Ibverbs(SymbolLookup library) {
        this.library = library;
        getEvent = function("ibv_get_cq_event");
        acknowledgeEvents = function("ibv_ack_cq_events");
    }

    /**
     * Loads the library, which is never unloaded.
     *
     * @throws WeftException if it is not installed
     */
    public static Ibverbs load() {
        try {
            return new Ibverbs(SymbolLookup.libraryLookup(LIBRARY, Arena.global()));
        } catch (IllegalArgumentException absent) {
            throw new WeftException(Status.NO_DEVICE.withDetail(LIBRARY + " cannot be loaded; install rdma-core"));
        }
    }

    /** Returns how many bytes this process may pin, unless it is privileged. */
    public static long lockedMemoryLimit() {
        try (Scratch limits = Scratch.of(2 * Long.BYTES)) {
            Libc.callInt(Libc.function("getrlimit"), RLIMIT_MEMLOCK, limits.address(), 0, 0, 0);
            long limit = Memory.getLong(limits.address());
            return limit < 0 ? Long.MAX_VALUE : limit;
        }
    }

    /** Returns a context. A device that the library has no driver or no device file for gives {@code ENOENT}. */
    public long openDevice(String name) {
        long list = create("ibv_get_device_list", 0, 0, 0, 0, 0);
        if (list < 0) {
            return list;
        }
        try {
            for (long slot = list, device; (device = Memory.getLong(slot)) != 0; slot += Long.BYTES) {
                long deviceName = create("ibv_get_device_name", device, 0, 0, 0, 0);
                if (deviceName > 0 && Libc.string(deviceName).equals(name)) {
                    return create("ibv_open_device", device, 0, 0, 0, 0);
                }
            }
            return -Errno.ENOENT;
        } finally {
            call("ibv_free_device_list", list, 0, 0);
        }
    }

    public void closeDevice(long context) {
        call("ibv_close_device", context, 0, 0);
    }

    public int queryDevice(long context, long attributes) {
        return call("ibv_query_device", context, attributes, 0);
    }

    public int queryPort(long context, int port, long attributes) {
        return call("ibv_query_port", context, port, attributes);
    }

    public long createDomain(long context) {
        return create("ibv_alloc_pd", context, 0, 0, 0, 0);
    }

    public void destroyDomain(long domain) {
        call("ibv_dealloc_pd", domain, 0, 0);
    }

    /** Pins memory, which the device then knows by the published address. */
    public long register(long domain, long address, long length, long published, int access) {
        // Only this function takes the flags that a device may ignore, which lie above the first 20 bits.
        if (access >>> 20 != 0) {
            return create("ibv_reg_mr_iova2", domain, address, length, published, access);
        }
        return published == address
                ? create("ibv_reg_mr", domain, address, length, access, 0)
                : create("ibv_reg_mr_iova", domain, address, length, published, access);
    }

    public void deregister(long region) {
        call("ibv_dereg_mr", region, 0, 0);
    }

    /** Returns a completion channel whose descriptor never blocks. */
    public long createChannel(long context) {
        long channel = create("ibv_create_comp_channel", context, 0, 0, 0, 0);
        if (channel > 0) {
            neverBlock(Memory.getInt(channel + VerbsLayout.CHANNEL_DESCRIPTOR));
        }
        return channel;
    }

    /** Returns the descriptor of a context's asynchronous events, which from now on never blocks. */
    public static int eventDescriptor(long context) {
        int descriptor = Memory.getInt(context + VerbsLayout.CONTEXT_EVENT_DESCRIPTOR);
        neverBlock(descriptor);
        return descriptor;
    }

    private static void neverBlock(int descriptor) {
        Libc.callInt(Libc.function("fcntl"), descriptor, F_SETFL, O_NONBLOCK, 0, 0);
    }

    /** Stores the next asynchronous event. The object that it names cannot be destroyed until it is acknowledged. */
    public int takeAsynchronousEvent(long context, long event) {
        return call("ibv_get_async_event", context, event, 0);
    }

    public void acknowledgeAsynchronousEvent(long event) {
        call("ibv_ack_async_event", event, 0, 0);
    }

    public void destroyChannel(long channel) {
        call("ibv_destroy_comp_channel", channel, 0, 0);
    }

    /** Takes and acknowledges a channel's events, with 16 bytes of scratch memory. */
    public void clearEvents(long channel, long scratch) {
        while (Libc.callInt(getEvent, channel, scratch, scratch + Long.BYTES, 0, 0) == 0) {
            Libc.callInt(acknowledgeEvents, Memory.getLong(scratch), 1, 0, 0, 0);
        }
    }

    public long createCompletionQueue(long context, int entries, long channel) {
        return create("ibv_create_cq", context, entries, 0, channel, 0);
    }

    public void destroyCompletionQueue(long queue) {
        call("ibv_destroy_cq", queue, 0, 0);
    }

    public long createSharedQueue(long domain, long attributes) {
        return create("ibv_create_srq", domain, attributes, 0, 0, 0);
    }

    public void destroySharedQueue(long queue) {
        call("ibv_destroy_srq", queue, 0, 0);
    }

    public long createQueuePair(long domain, long attributes) {
        return create("ibv_create_qp", domain, attributes, 0, 0, 0);
    }

    public int modifyQueuePair(long queuePair, long attributes, int mask) {
        return call("ibv_modify_qp", queuePair, attributes, mask);
    }

    public void destroyQueuePair(long queuePair) {
        call("ibv_destroy_qp", queuePair, 0, 0);
    }

    /** Describes a completion's status. */
    public String statusText(int status) {
        return Libc.string(create("ibv_wc_status_str", status, 0, 0, 0, 0));
    }

    private long create(String name, long first, long second, long third, long fourth, long fifth) {
        return Libc.callPointer(function(name), first, second, third, fourth, fifth);
    }

    private int call(String name, long first, long second, long third) {
        return -Math.abs(Libc.callInt(function(name), first, second, third, 0, 0));
    }

    private MemorySegment function(String name) {
        return library.find(name)
                .orElseThrow(() -> new WeftException(
                        Status.UNSUPPORTED.withDetail(LIBRARY + " lacks " + name + "; install a newer rdma-core")));
    }
}
