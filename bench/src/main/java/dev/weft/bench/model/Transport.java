package dev.weft.bench.model;

import java.util.Locale;
import java.util.Map;

/** How the two processes reach each other. */
public enum Transport {
    SHM("shared memory"),
    TCP("TCP loopback");

    private final String description;

    Transport(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    /** Returns the settings that make Weft and native UCX use it. */
    public Map<String, String> environment() {
        return Map.of("UCX_TLS", this == SHM ? "sm,self" : "tcp", "UCX_NET_DEVICES", "lo");
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
