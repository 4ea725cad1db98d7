package dev.weft.compatibility;

import java.util.Locale;

/** An end of a conformance case. The sender is also the one that connects. */
enum Role {
    SENDER,
    RECEIVER;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
