package dev.weft.internal.security;

import dev.weft.Status;
import dev.weft.TlsOptions;
import dev.weft.WeftException;
import dev.weft.internal.config.Log;
import dev.weft.internal.config.Secrets;
import dev.weft.internal.config.SecurityKeys;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;

/** Makes engines that accept exactly the peers which have one of the present secrets. Any thread may call it. */
final class SecretEngines implements TlsOptions.EngineSource {
    /** The fastest first, where the processor has instructions for AES. The client's order decides nothing. */
    private static final String[] CIPHER_SUITES = {"TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384"};

    /** The JDK issues no session ticket for longer than a week, and a ticket could outlive its secret. */
    private static final int NO_TICKETS_SECONDS = Integer.MAX_VALUE;

    private record Keys(Secrets secrets, SSLContext context, SNIServerName serverName) {}

    private final Supplier<Secrets> source;
    private final Log log;
    private Keys keys;

    /** @throws IllegalArgumentException if the source has no valid secret now */
    SecretEngines(Supplier<Secrets> source, Log log) {
        this.source = source;
        this.log = log;
        keys = derive(source.get());
    }

    private static Keys derive(Secrets secrets) {
        try {
            List<DerivedKey> derived = new ArrayList<>();
            for (byte[] secret : secrets.toBytes()) {
                derived.add(DerivedKey.of(secret));
            }
            SecretKeyManager own = new SecretKeyManager(derived);
            SSLContext context = SSLContext.getInstance(Security.PROTOCOL, "SunJSSE");
            context.init(new KeyManager[] {own}, new TrustManager[] {new SecretTrustManager(derived)}, null);
            context.getServerSessionContext().setSessionTimeout(NO_TICKETS_SECONDS);
            context.getServerSessionContext().setSessionCacheSize(1);
            context.getClientSessionContext().setSessionCacheSize(1);
            return new Keys(secrets, context, own.serverName());
        } catch (GeneralSecurityException missing) {
            throw new WeftException(Status.UNSUPPORTED.withDetail("this JDK cannot use a secret: " + missing));
        }
    }

    private synchronized Keys current() {
        try {
            Secrets secrets = source.get();
            if (!secrets.equals(keys.secrets)) {
                keys = derive(secrets);
                log.info("New connections use the secrets that " + SecurityKeys.SECRET_FILE + " has now");
            }
        } catch (IllegalArgumentException invalid) {
            // It may be in the middle of being rewritten.
            log.warnRarely("secret file", "Keeping the earlier secret. " + invalid.getMessage());
        }
        return keys;
    }

    @Override
    public SSLEngine newClientEngine(String host, int port) {
        return newEngine(true);
    }

    @Override
    public SSLEngine newServerEngine() {
        return newEngine(false);
    }

    private SSLEngine newEngine(boolean client) {
        Keys present = current();
        SSLEngine engine = present.context.createSSLEngine();
        engine.setUseClientMode(client);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setCipherSuites(CIPHER_SUITES);
        parameters.setUseCipherSuitesOrder(true);
        parameters.setServerNames(client ? List.of(present.serverName) : null);
        engine.setSSLParameters(parameters);
        return engine;
    }
}
