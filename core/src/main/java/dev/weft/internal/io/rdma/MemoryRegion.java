package dev.weft.internal.io.rdma;

/** Memory that is registered with a device. */
public interface MemoryRegion {
    int ACCESS_LOCAL_WRITE = 1;
    int ACCESS_REMOTE_WRITE = 2;
    int ACCESS_REMOTE_READ = 4;
    int ACCESS_REMOTE_ATOMIC = 8;

    int localKey();

    int remoteKey();

    void close();
}
