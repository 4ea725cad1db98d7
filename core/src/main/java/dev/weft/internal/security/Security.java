package dev.weft.internal.security;

import dev.weft.TlsOptions;
import dev.weft.internal.config.Log;
import dev.weft.internal.config.SecretFile;
import dev.weft.internal.config.Secrets;
import dev.weft.internal.config.SecurityKeys;
import dev.weft.internal.config.Settings;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** How one context authenticates its peers. Any thread may call it. */
public final class Security {
    static final String PROTOCOL = "TLSv1.3";

    /** How to name security in a message about an end that lacks it. */
    public static final String SETTINGS = "WEFT_SECRET, WEFT_SECRET_FILE or Config.withTls";

    private final TlsOptions.EngineSource engines;
    private final boolean usesSecret;
    private final boolean checksHostNames;
    private final SecureRandom random = new SecureRandom();
    private final Log log;

    private Security(TlsOptions.EngineSource engines, boolean usesSecret, boolean checksHostNames, Log log) {
        this.engines = engines;
        this.usesSecret = usesSecret;
        this.checksHostNames = checksHostNames;
        this.log = log;
    }

    /**
     * Returns null if the settings ask for no security.
     *
     * @throws IllegalArgumentException if they name no valid secret, or two sources of one
     */
    public static @Nullable Security of(Settings settings) {
        if (!settings.config().isSecured()) {
            return null;
        }
        TlsOptions tls = settings.tls();
        if (tls != null) {
            return new Security(tls.engines(), false, tls.checksHostNames(), settings.log());
        }
        Secrets given = settings.get(SecurityKeys.SECRET);
        String file = settings.get(SecurityKeys.SECRET_FILE);
        if (!given.isEmpty() && !file.isEmpty()) {
            throw new IllegalArgumentException("Both " + SecurityKeys.SECRET + " and " + SecurityKeys.SECRET_FILE
                    + " are set. Remove one; either can hold two secrets.");
        }
        Supplier<Secrets> source = file.isEmpty() ? () -> given : SecretFile.open(file);
        return new Security(new SecretEngines(source, settings.log()), true, false, settings.log());
    }

    /** Tells whether a peer's certificate must be for the host at which it is sought. */
    public boolean checksHostNames() {
        return checksHostNames;
    }

    boolean usesSecret() {
        return usesSecret;
    }

    SSLEngine newEngine(Role role) {
        InetSocketAddress target = role.address();
        if (!role.isClient()) {
            return engines.newServerEngine();
        }
        // A certificate cannot name the scope of an IPv6 address.
        return target == null
                ? engines.newClientEngine("localhost", -1)
                : engines.newClientEngine(target.getHostString().replaceFirst("%.*", ""), target.getPort());
    }

    /** Sets what makes a connection safe, whatever the engine's source has set. */
    void configure(SSLEngine engine, Role role) throws SSLException {
        engine.setUseClientMode(role.isClient());
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setProtocols(new String[] {PROTOCOL});
        parameters.setNeedClientAuth(!role.isClient());
        boolean checksHost = checksHostNames && role.isClient() && role.address() != null;
        if (checksHost && engine.getPeerHost() == null) {
            throw new SSLException("the engine source made a client's engine without its host name");
        }
        // The JDK's engine ignores null here, and keeps what it had.
        parameters.setEndpointIdentificationAlgorithm(checksHost ? "HTTPS" : "");
        String[] groups = parameters.getNamedGroups();
        if (groups != null) {
            // With the finite-field groups, a stranger could choose a key exchange that takes a hundred times as long.
            String[] fast = Arrays.stream(groups)
                    .filter(group -> !group.startsWith("ffdhe"))
                    .toArray(String[]::new);
            parameters.setNamedGroups(fast.length > 0 ? fast : groups);
        }
        engine.setSSLParameters(parameters);
    }

    void release(SSLEngine engine) {
        try {
            engines.release(engine);
        } catch (RuntimeException | Error failure) {
            log.warn("An engine source failed to release an engine", failure);
        }
    }

    Token newToken() {
        return new Token(random.nextLong(), random.nextLong());
    }
}
