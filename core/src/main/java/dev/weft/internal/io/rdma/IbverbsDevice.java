package dev.weft.internal.io.rdma;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.rdma.DeviceEvent.Kind;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Ibverbs;
import dev.weft.internal.os.VerbsLayout;
import org.jspecify.annotations.Nullable;

/** A device context of libibverbs, and its protection domain. */
final class IbverbsDevice implements RdmaDevice {
    final Ibverbs verbs;
    final Settings settings;
    final long context;
    final long domain;
    private final int eventDescriptor;

    private record Region(Ibverbs verbs, long region, int localKey, int remoteKey) implements MemoryRegion {
        @Override
        public void close() {
            verbs.deregister(region);
        }
    }

    IbverbsDevice(Ibverbs verbs, String device, Settings settings) {
        this.verbs = verbs;
        this.settings = settings;
        context = openContext(verbs, device);
        eventDescriptor = Ibverbs.eventDescriptor(context);
        domain = verbs.createDomain(context);
        if (domain < 0) {
            verbs.closeDevice(context);
            check(domain, "cannot make a protection domain");
        }
    }

    static long openContext(Ibverbs verbs, String device) {
        long context = verbs.openDevice(device);
        if (context == -Errno.ENOENT) {
            throw new WeftException(Status.NO_DEVICE.withDetail(
                    "libibverbs does not list it; it needs its driver (ibverbs-providers) and /dev/infiniband"));
        }
        return check(context, "cannot open it");
    }

    /** Returns a call's result, or throws if that is an error. */
    static long check(long result, String action) {
        if (result >= 0) {
            return result;
        }
        Status failure = Errno.status(action, result);
        long limit = Ibverbs.lockedMemoryLimit();
        if (result == -Errno.ENOMEM && limit != Long.MAX_VALUE) {
            failure = failure.withDetail(
                    failure.detail() + "; this process may lock " + limit + " bytes, which ulimit -l raises");
        }
        throw new WeftException(failure);
    }

    @Override
    public MemoryRegion pin(long address, long length, long publishedAddress, int access) {
        long region = check(
                verbs.register(domain, address, length, publishedAddress, access), "cannot pin " + length + " bytes");
        return new Region(
                verbs,
                region,
                Memory.getInt(region + VerbsLayout.REGION_LOCAL_KEY),
                Memory.getInt(region + VerbsLayout.REGION_REMOTE_KEY));
    }

    @Override
    public SharedQueues openQueues(RdmaPort port, int sendCompletions, int receiveBuffers) {
        return new IbverbsQueues(this, port, sendCompletions, receiveBuffers);
    }

    @Override
    public int eventDescriptor() {
        return eventDescriptor;
    }

    @Override
    public @Nullable DeviceEvent takeEvent() {
        try (Scratch event = Scratch.of(VerbsLayout.EVENT_SIZE)) {
            while (true) {
                int result = verbs.takeAsynchronousEvent(context, event.address());
                if (result < 0) {
                    return Errno.isTransient(result) ? null : new DeviceEvent(Kind.DEVICE_FAILED, 0);
                }
                DeviceEvent known = translate(event.address());
                verbs.acknowledgeAsynchronousEvent(event.address());
                if (known != null) {
                    return known;
                }
            }
        }
    }

    private static @Nullable DeviceEvent translate(long event) {
        long element = event + VerbsLayout.EVENT_ELEMENT;
        return switch (Memory.getInt(event + VerbsLayout.EVENT_TYPE)) {
            case VerbsLayout.EVENT_QP_LAST_WQE_REACHED -> new DeviceEvent(Kind.LAST_RECEIVE, queuePairNumber(element));
            case VerbsLayout.EVENT_QP_FATAL, VerbsLayout.EVENT_QP_REQ_ERR, VerbsLayout.EVENT_QP_ACCESS_ERR ->
                new DeviceEvent(Kind.QUEUE_PAIR_FAILED, queuePairNumber(element));
            case VerbsLayout.EVENT_PORT_ERR -> new DeviceEvent(Kind.PORT_DOWN, Memory.getInt(element));
            case VerbsLayout.EVENT_DEVICE_FATAL, VerbsLayout.EVENT_CQ_ERR, VerbsLayout.EVENT_SRQ_ERR ->
                new DeviceEvent(Kind.DEVICE_FAILED, 0);
            default -> null;
        };
    }

    private static int queuePairNumber(long element) {
        return Memory.getInt(Memory.getLong(element) + VerbsLayout.QUEUE_PAIR_NUMBER);
    }

    @Override
    public void close() {
        verbs.destroyDomain(domain);
        verbs.closeDevice(context);
    }
}
