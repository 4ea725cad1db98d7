package dev.weft.cli.check;

import dev.weft.Config;

/** The transport and the two devices that a trial is limited to, as one end sees them. */
record Route(String transport, String here, String there) {
    /** No limit: whatever the settings choose. */
    static final Route DEFAULT = new Route("default", "any", "any");

    Config limit(Config config) {
        if (equals(DEFAULT)) {
            return config;
        }
        // Naming the mailbox alone would turn off cross-memory attach, which is on by default.
        boolean attaches = transport.equals("mailbox") && !config.given().containsKey("UCX_TLS");
        Config limited = config.with("UCX_TLS", attaches ? "mailbox,cma" : transport);
        return here.equals("memory") ? limited : limited.with("UCX_NET_DEVICES", here);
    }

    @Override
    public String toString() {
        return equals(DEFAULT) ? "default settings" : transport + " from " + here + " to " + there;
    }
}
