package dev.weft.internal.transport.system;

import dev.weft.Device;
import dev.weft.WeftException;
import dev.weft.internal.config.Settings;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.memory.MemoryDomain;
import dev.weft.internal.transport.ConnectionManager;
import dev.weft.internal.transport.Fabric;
import dev.weft.internal.transport.Transport;
import java.util.List;

/** The service by which weft-uct adds native UCX's drivers. A context loads its own, and only if it names a driver. */
public interface Plugin {
    /** Comes before a driver's name in that of its transport. */
    String PREFIX = "uct/";

    /** The name of the unusable device that stands for a driver without any. */
    String NO_DEVICE = "-";

    /** Finds a driver's devices, usable or not. There is at least one. */
    List<Device> discover(Settings settings, String driver);

    /** Lists the memory domains of a driver that has a usable device. Drivers may share one. */
    List<MemoryDomain> domains(Settings settings, String driver);

    /**
     * Opens a driver that has a usable device, for one worker. Any thread may call it.
     *
     * @throws WeftException whose detail says why this worker must do without it
     */
    Transport open(
            Settings settings,
            String driver,
            Fabric.Host host,
            EpollEventLoop loop,
            ConnectionManager connectionManager);
}
