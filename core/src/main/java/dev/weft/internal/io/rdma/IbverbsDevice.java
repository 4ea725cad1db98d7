package dev.weft.internal.io.rdma;

import dev.weft.Status;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.os.Errno;
import dev.weft.internal.os.Ibverbs;
import dev.weft.internal.os.VerbsLayout;

/** A device context of libibverbs, and its protection domain. */
final class IbverbsDevice implements RdmaDevice {
    final Ibverbs verbs;
    final Settings settings;
    final long context;
    final long domain;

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
    public void close() {
        verbs.destroyDomain(domain);
        verbs.closeDevice(context);
    }
}
