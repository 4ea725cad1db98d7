package dev.weft.cli.info;

import dev.weft.Config;
import dev.weft.Context;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;

/** Whether peers must authenticate, and which setting says so. */
final class SecuritySection implements Section {
    private static final List<String> SOURCES = List.of("WEFT_SECRET", "WEFT_SECRET_FILE");
    private static final String ALLOW_UNENCRYPTED = "WEFT_ALLOW_UNENCRYPTED";

    private final Optional<Config.Entry> source;
    private final String unencrypted;

    SecuritySection(Config config) {
        // Only a context reads the secret's file, and so finds out whether it is usable.
        Context.open(config.with("UCX_TLS", "self").with("UCX_SELF_DEVICES", "all"))
                .close();
        source = config.entries().stream()
                .filter(entry ->
                        SOURCES.contains(entry.name()) && !entry.value().equals(entry.defaultValue()))
                .findFirst();
        unencrypted = config.get(ALLOW_UNENCRYPTED);
    }

    /** Tells whether this is the full name of a setting that secures connections. */
    static boolean describes(String name) {
        return SOURCES.contains(name) || name.equals(ALLOW_UNENCRYPTED);
    }

    @Override
    public String name() {
        return "security";
    }

    @Override
    public Object data() {
        return Json.object(
                "secured", source.isPresent(),
                "setting", source.map(Config.Entry::name),
                "origin", source.map(Config.Entry::origin),
                "allowUnencrypted", source.map(_ -> unencrypted));
    }

    @Override
    public void print(PrintWriter out) {
        if (source.isEmpty()) {
            out.println("# Security: off. Whoever reaches a port is a peer; see 'weft secret --help'.");
            return;
        }
        out.println("# Security: on, by " + source.get() + " (" + source.get().origin() + ")");
        out.println("#   Every peer must have the secret, and every socket uses TLS 1.3.");
        out.println("#   Transports that may send in the clear: " + unencrypted);
    }
}
