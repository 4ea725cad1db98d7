package dev.weft.internal.transport;

import dev.weft.Config;
import dev.weft.internal.config.Settings;
import dev.weft.internal.transport.system.SystemFabric;

/** Real fabrics with one transport, on loopback. */
public final class Fabrics {
    private Fabrics() {}

    /** Takes more settings as names and values, in turn. */
    public static Fabric.Factory only(String transport, String... settings) {
        Config config = Config.defaults().with("UCX_TLS", transport).with("UCX_NET_DEVICES", "lo");
        for (int index = 0; index < settings.length; index += 2) {
            config = config.with(settings[index], settings[index + 1]);
        }
        return new SystemFabric(Settings.of(config));
    }
}
