package dev.weft.cli.info;

import dev.weft.Config;

/** Where a peer is, by ucx_info's names for {@code -P}. */
enum PeerLocation {
    SELF("the same worker"),
    INTRA("another process on this host"),
    INTER("another host");

    final String description;

    PeerLocation(String description) {
        this.description = description;
    }

    /** Returns the settings under which a second worker of this process is reached as such a peer would be. */
    Config simulate(Config config) {
        return this == INTER ? config.with("UCX_SHM_DEVICES", "") : config;
    }
}
