package dev.weft.internal.io.rdma;

/** Memory that is registered with a device. */
public interface MemoryRegion {
    int ACCESS_LOCAL_WRITE = 1;
    int ACCESS_REMOTE_WRITE = 2;
    int ACCESS_REMOTE_READ = 4;
    int ACCESS_REMOTE_ATOMIC = 8;

    /** The device's writes to it may pass each other, but not a later completion. */
    int ACCESS_RELAXED_ORDERING = 1 << 20;

    int localKey();

    int remoteKey();

    void close();
}
