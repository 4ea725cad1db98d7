package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import dev.weft.internal.transport.tcp.TcpStack;
import java.util.List;

/** One kind of transport, for all workers of a context. To add a transport, add one to {@link SystemFabric}'s list. */
interface Provider {
    /** What a worker's transports are made from. */
    record Environment(Fabric.Host host, EventLoop loop, TcpStack tcp) {
        /** Returns the loop, for a transport that only Linux has. */
        EpollEventLoop epoll() {
            return (EpollEventLoop) loop;
        }
    }

    /** Returns the name that {@code UCX_TLS} selects. */
    String name();

    /** Finds this host's devices, usable or not. It is called once, also if the transport is not selected. */
    List<Device> discover();

    /** Lists the memory domains of the devices in use. It is called only if the transport is selected. */
    default List<MemoryDomain> domains() {
        return List.of();
    }

    /**
     * Opens the transport for one worker. It is called only if the transport is selected and has a usable device.
     *
     * @throws WeftException whose detail says why this worker must do without it
     */
    Transport open(Environment environment);
}
