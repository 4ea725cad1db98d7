package dev.weft.internal.transport.verbs;

import dev.weft.internal.io.rdma.DeviceEvent;
import dev.weft.internal.io.rdma.MemoryRegion;
import dev.weft.internal.io.rdma.RdmaDevice;
import dev.weft.internal.io.rdma.RdmaPort;
import dev.weft.internal.io.rdma.SharedQueues;
import dev.weft.internal.os.Signal;
import java.util.ArrayDeque;

/** An open device in {@link SimulatedRdma}, with its asynchronous events. */
final class SimulatedDevice implements RdmaDevice {
    private final SimulatedRdma network;
    private final Signal signal = Signal.event();
    private final ArrayDeque<DeviceEvent> events = new ArrayDeque<>();

    SimulatedDevice(SimulatedRdma network) {
        this.network = network;
    }

    void raise(DeviceEvent event) {
        synchronized (network) {
            events.add(event);
            signal.raise();
        }
    }

    /** Drops the unread events of a destroyed queue pair, as the kernel does. */
    void dropEventsOf(int pair) {
        events.removeIf(event -> event.subject() == pair);
    }

    @Override
    public MemoryRegion pin(long address, long length, long publishedAddress, int access) {
        return network.pin(address, length, publishedAddress, access);
    }

    @Override
    public SharedQueues openQueues(RdmaPort port, int sendCompletions, int receiveBuffers) {
        network.require(
                !port.hasSharedQueue() || receiveBuffers <= port.attributes().sharedReceives(),
                "a shared receive queue was too long");
        return new SimulatedQueues(network, this, port, sendCompletions, receiveBuffers);
    }

    @Override
    public int eventDescriptor() {
        return signal.descriptor();
    }

    @Override
    public DeviceEvent takeEvent() {
        synchronized (network) {
            DeviceEvent event = events.poll();
            if (event == null) {
                signal.clear();
            } else if (event.kind() == DeviceEvent.Kind.LAST_RECEIVE) {
                network.pair(event.subject()).flushLastReceive();
            }
            return event;
        }
    }

    @Override
    public void close() {
        synchronized (network) {
            network.devices.remove(this);
            signal.close();
        }
    }
}
