package dev.weft.internal.io.rdma;

import dev.weft.WeftException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One device in one context, which is open while a worker or a region uses it. Any thread may call it. */
public final class SharedDevice {
    private final RdmaDriver driver;
    private final String name;
    private @Nullable RdmaDevice device;
    private int users;
    private final List<DeviceEventQueue> subscribers = new ArrayList<>();

    public SharedDevice(RdmaDriver driver, String name) {
        this.driver = driver;
        this.name = name;
    }

    /** Returns the open device, which the caller must {@link #release()}. */
    public synchronized RdmaDevice acquire() {
        if (device == null) {
            device = driver.open(name);
        }
        users++;
        return device;
    }

    public synchronized void release() {
        if (--users == 0) {
            Objects.requireNonNull(device).close();
            device = null;
        }
    }

    /** Pins a range, and keeps the device open until {@link #unpin}. */
    public MemoryRegion pin(long address, long length, long publishedAddress, int access) {
        RdmaDevice open = acquire();
        try {
            return open.pin(address, length, publishedAddress, access);
        } catch (WeftException refused) {
            release();
            throw refused;
        }
    }

    public void unpin(MemoryRegion region) {
        region.close();
        release();
    }

    public boolean isActive(RdmaPort port) {
        return driver.isActive(port);
    }

    synchronized void subscribe(DeviceEventQueue queue) {
        subscribers.add(queue);
    }

    synchronized void unsubscribe(DeviceEventQueue queue) {
        subscribers.remove(queue);
    }

    /** Reads the open device's events, and hands each to the queues that it concerns. */
    public synchronized void distributeEvents() {
        RdmaDevice open = Objects.requireNonNull(device);
        for (DeviceEvent event = open.takeEvent(); event != null; event = open.takeEvent()) {
            for (DeviceEventQueue subscriber : subscribers) {
                subscriber.offer(event);
            }
            if (event.kind() == DeviceEvent.Kind.DEVICE_FAILED) {
                return;
            }
        }
    }
}
