package dev.weft.bench.contender;

import java.util.Locale;
import java.util.Map;

/** How the two processes reach each other. */
public enum Transport {
    SHM("Shared memory", "sm,self"),
    TCP("TCP loopback", "tcp");

    private final String title;
    private final String setting;

    Transport(String title, String setting) {
        this.title = title;
        this.setting = setting;
    }

    public String title() {
        return title;
    }

    String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the settings that make Weft and native UCX use it. */
    Map<String, String> environment() {
        return Map.of("UCX_TLS", setting, "UCX_NET_DEVICES", "lo");
    }
}
