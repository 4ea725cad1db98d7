package dev.weft.uct;

import dev.weft.internal.config.Settings;
import dev.weft.internal.io.linux.EpollEventLoop;
import dev.weft.internal.transport.Fabric;
import dev.weft.uct.binding.Domain;
import java.util.Map;

/** What all parts of one worker's {@link UctTransport} share. */
record TransportContext(
        String name, Settings settings, Fabric.Host host, EpollEventLoop loop, Map<Domain, UctDomain> domains) {}
