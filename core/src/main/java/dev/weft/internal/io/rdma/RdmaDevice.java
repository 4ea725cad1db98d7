package dev.weft.internal.io.rdma;

/** An open device with one protection domain. Any thread may call it. */
public interface RdmaDevice {
    /** Registers memory, which the device then knows by the published address, with {@link MemoryRegion}'s flags. */
    MemoryRegion pin(long address, long length, long publishedAddress, int access);

    SharedQueues openQueues(RdmaPort port, int sendCompletions, int receiveBuffers);

    void close();
}
