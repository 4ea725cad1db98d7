package dev.weft.uct;

import dev.weft.internal.config.Settings;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.transport.Fabric;
import dev.weft.uct.binding.Domain;
import java.util.Map;

/** What the parts of one worker's transport share. */
record Site(
        String name, Settings settings, Fabric.Host host, EpollEventLoop poller, Map<Domain, DeviceMemory> memories) {}
