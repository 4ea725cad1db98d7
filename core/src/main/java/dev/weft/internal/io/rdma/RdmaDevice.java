package dev.weft.internal.io.rdma;

import org.jspecify.annotations.Nullable;

/** An open device with one protection domain. Any thread may call it. */
public interface RdmaDevice {
    /** Registers memory, which the device then knows by the published address, with {@link MemoryRegion}'s flags. */
    MemoryRegion pin(long address, long length, long publishedAddress, int access);

    SharedQueues openQueues(RdmaPort port, int sendCompletions, int receiveBuffers);

    /** Returns a descriptor that is readable while there is an event. */
    int eventDescriptor();

    /** Takes the next asynchronous event. A device that has been removed reports its failure for ever. */
    @Nullable
    DeviceEvent takeEvent();

    void close();
}
