package dev.weft.internal.config;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The settings that secure connections. A {@code ucx.conf} in the working directory cannot set them. */
public final class SecurityKeys {
    /** An empty value is an error instead, so that a script whose variable is unset does not run unsecured. */
    static final String NONE = "none";

    static final SettingGroup GROUP = new SettingGroup("Security");

    public static final Setting<Secrets> SECRET = GROUP.declare(
            "WEFT_SECRET",
            NONE,
            Secrets.SYNTAX,
            "Admits only peers that have this secret, and encrypts what crosses the network. With two, a peer needs"
                    + " either. `weft secret` makes one.");

    public static final Setting<String> SECRET_FILE = GROUP.declare(
            "WEFT_SECRET_FILE",
            NONE,
            new Syntax<>() {
                @Override
                public String parse(String text, List<String> warnings) {
                    if (text.isEmpty()) {
                        throw new IllegalArgumentException("It is empty.");
                    }
                    return text.equals(NONE) ? "" : text;
                }

                @Override
                public String describe() {
                    return "none, or the path of a text file with one secret, or two on separate lines";
                }
            },
            "As WEFT_SECRET, from a file. It is read again for each new connection, so a change needs no restart.");

    static final Setting<List<String>> ALLOW_UNENCRYPTED = GROUP.declare(
            "WEFT_ALLOW_UNENCRYPTED",
            NONE,
            new Syntax<>() {
                @Override
                public List<String> parse(String text, List<String> warnings) {
                    List<String> names = NameList.split(text.toLowerCase(Locale.ROOT));
                    for (String name : names) {
                        if (!name.startsWith("uct/")) {
                            NameList.oneOf(name, List.of(NONE, "rc_verbs"));
                        }
                    }
                    return names;
                }

                @Override
                public String describe() {
                    return "none, or a list of rc_verbs and uct/NAME";
                }
            },
            "The transports that a secured context may use although they send in the clear.");

    /** These never leave one user's memory, or else use TLS. */
    static final List<String> SAFE_TRANSPORTS = List.of("self", "mailbox", "tcp");

    private SecurityKeys() {}

    static boolean contains(@Nullable String name) {
        return name != null && GROUP.settings().contains(Catalog.find(name));
    }

    /** Tells whether a key that is no setting may have been meant to turn security on. */
    static boolean mayMeanSecret(String unknownKey) {
        return unknownKey.toUpperCase(Locale.ROOT).contains("SECRET") || secures(Catalog.nearest(unknownKey));
    }

    /** Tells whether this is the full name of a setting that turns security on. */
    static boolean secures(@Nullable String name) {
        return SECRET.name().equals(name) || SECRET_FILE.name().equals(name);
    }
}
