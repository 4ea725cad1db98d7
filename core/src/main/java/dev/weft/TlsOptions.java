package dev.weft;

import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/**
 * Secures a context with certificates, in place of {@code WEFT_SECRET}. Immutable.
 *
 * {@snippet :
 * Config config = Config.fromEnvironment().withTls(TlsOptions.of(sslContext));
 * }
 *
 * <p>Every connection then uses TLS 1.3, and both ends must show a certificate that is valid now and that the other
 * trusts. The end that connects also checks the host name: the one that was given to {@link Worker#connect}, or for a
 * {@link WorkerAddress} the IP address that it leads to.
 */
public final class TlsOptions {
    private final EngineSource engines;
    private final boolean hostNameCheck;

    /**
     * Makes the engine of each connection. Weft calls it on threads of its own, and then sets each engine's mode,
     * protocol, client authentication and endpoint identification.
     */
    public interface EngineSource {
        /** Returns a new engine for connecting. Its {@link SSLEngine#getPeerHost()} must be this host. */
        SSLEngine newClientEngine(String host, int port);

        /** Returns a new engine for accepting. */
        SSLEngine newServerEngine();

        /** Takes back an engine that Weft has finished with, on any thread. An engine with native memory frees it here. */
        default void release(SSLEngine engine) {}
    }

    private record ContextEngines(SSLContext context) implements EngineSource {
        @Override
        public SSLEngine newClientEngine(String host, int port) {
            return context.createSSLEngine(host, port);
        }

        @Override
        public SSLEngine newServerEngine() {
            return context.createSSLEngine();
        }
    }

    private TlsOptions(EngineSource engines, boolean hostNameCheck) {
        this.engines = engines;
        this.hostNameCheck = hostNameCheck;
    }

    /** Uses a context that has been initialized with this end's key and the certificates that it trusts. */
    public static TlsOptions of(SSLContext context) {
        return of(new ContextEngines(Objects.requireNonNull(context, "context")));
    }

    /** Uses engines from another source, such as Netty's {@code SslContext} for BoringSSL. */
    public static TlsOptions of(EngineSource engines) {
        return new TlsOptions(Objects.requireNonNull(engines, "engines"), true);
    }

    /**
     * Chooses whether host names are checked, as they are by default. Without the check, any holder of a trusted
     * certificate can stand in for any other.
     */
    public TlsOptions withHostNameCheck(boolean enabled) {
        return new TlsOptions(engines, enabled);
    }

    /** Returns what {@link #withHostNameCheck} set. */
    public boolean checksHostNames() {
        return hostNameCheck;
    }

    /** Returns where the engines come from. */
    public EngineSource engines() {
        return engines;
    }
}
