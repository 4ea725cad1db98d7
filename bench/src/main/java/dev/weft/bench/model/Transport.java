package dev.weft.bench.model;

import java.util.Locale;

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

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
