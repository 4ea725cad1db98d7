package dev.weft.internal.transport.verbs;

import dev.weft.WeftException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One device in one context, which is open while a worker or a region uses it. Any thread may call it. */
final class SharedAdapter {
    private final Hardware hardware;
    private final String device;
    private Hardware.@Nullable Adapter adapter;
    private int users;

    SharedAdapter(Hardware hardware, String device) {
        this.hardware = hardware;
        this.device = device;
    }

    /** Returns the open device, which the caller must {@link #release()}. */
    synchronized Hardware.Adapter acquire() {
        if (adapter == null) {
            adapter = hardware.open(device);
        }
        users++;
        return adapter;
    }

    synchronized void release() {
        if (--users == 0) {
            Objects.requireNonNull(adapter).close();
            adapter = null;
        }
    }

    /** Pins a range, and keeps the device open until {@link #unpin}. */
    Hardware.Pinned pin(long address, long length, long publishedAddress, int access) {
        Hardware.Adapter open = acquire();
        try {
            return open.pin(address, length, publishedAddress, access);
        } catch (WeftException refused) {
            release();
            throw refused;
        }
    }

    void unpin(Hardware.Pinned pinned) {
        pinned.close();
        release();
    }
}
