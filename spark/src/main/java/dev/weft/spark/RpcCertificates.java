package dev.weft.spark;

import dev.weft.TlsOptions;
import io.netty.handler.ssl.SslContext;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.NoSuchAlgorithmException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.spark.SSLOptions;
import org.apache.spark.network.ssl.ReloadingX509TrustManager;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Makes engines with the keys and the trust of {@code spark.ssl.rpc}, read by the rules of Spark's {@code SSLFactory}.
 * That class cannot be used, because with PEM files its clients have no key and its servers no trust.
 */
final class RpcCertificates implements TlsOptions.EngineSource, AutoCloseable {
    private final String[] cipherSuites;
    private final SSLContext context = SSLContext.getInstance("TLSv1.3");
    private final X509TrustManager trust;

    RpcCertificates(SSLOptions ssl) throws GeneralSecurityException, IOException {
        cipherSuites = cipherSuites(ssl).toArray(String[]::new);
        if (cipherSuites.length == 0) {
            throw new NoSuchAlgorithmException("spark.ssl.rpc.enabledAlgorithms has no cipher suite of TLS 1.3");
        }
        KeyManagerFactory keys = usesPem(ssl) ? Pem.keys(ssl) : storedKeys(ssl);
        trust = usesPem(ssl) ? managerOf(Pem.trust(ssl)) : storedTrust(ssl);
        context.init(keys.getKeyManagers(), new TrustManager[] {new TrustAsServer(trust)}, null);
        // The JDK issues no ticket for so long. A resumed session would pass over a reloaded trust store.
        context.getServerSessionContext().setSessionTimeout(Integer.MAX_VALUE);
        if (trust instanceof ReloadingX509TrustManager reloading) {
            reloading.init();
        }
    }

    /** Tells whether Spark checks a server's certificate. With a key store and no trust store, it accepts any. */
    static boolean areChecked(SSLOptions ssl) {
        return usesPem(ssl) || ssl.trustStore().isDefined();
    }

    /** Returns the cipher suites of TLS 1.3 that the settings allow, the fastest first. */
    static List<String> cipherSuites(SSLOptions ssl) {
        return Stream.of("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256")
                .filter(suite -> ssl.enabledAlgorithms().isEmpty()
                        || ssl.enabledAlgorithms().contains(suite))
                .toList();
    }

    /** Spark checks no host names, so a cluster often has one certificate for all its hosts. */
    TlsOptions tlsOptions() {
        return TlsOptions.of(this).withHostNameCheck(false);
    }

    @Override
    public SSLEngine newClientEngine(String host, int port) {
        return restrict(context.createSSLEngine(host, port));
    }

    @Override
    public SSLEngine newServerEngine() {
        return restrict(context.createSSLEngine());
    }

    private SSLEngine restrict(SSLEngine engine) {
        engine.setEnabledCipherSuites(cipherSuites);
        return engine;
    }

    @Override
    public void close() {
        if (trust instanceof ReloadingX509TrustManager reloading) {
            try {
                reloading.destroy();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static boolean usesPem(SSLOptions ssl) {
        return ssl.certChain().isDefined() && ssl.privateKey().isDefined();
    }

    private static KeyManagerFactory storedKeys(SSLOptions ssl) throws GeneralSecurityException, IOException {
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(
                load(ssl.keyStore().get(), ssl.keyStorePassword()),
                characters(ssl.keyPassword().orElse(ssl::keyStorePassword)));
        return keys;
    }

    private static X509TrustManager storedTrust(SSLOptions ssl) throws GeneralSecurityException, IOException {
        File file = ssl.trustStore().get();
        if (ssl.trustStoreReloadingEnabled()) {
            return new ReloadingX509TrustManager(
                    KeyStore.getDefaultType(),
                    file,
                    orNull(ssl.trustStorePassword()),
                    ssl.trustStoreReloadIntervalMs());
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(load(file, ssl.trustStorePassword()));
        return managerOf(trust);
    }

    private static X509TrustManager managerOf(TrustManagerFactory factory) {
        return (X509TrustManager) factory.getTrustManagers()[0];
    }

    private static KeyStore load(File file, Option<String> password) throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        try (InputStream input = Files.newInputStream(file.toPath())) {
            store.load(input, characters(password));
        }
        return store;
    }

    private static char @Nullable [] characters(Option<String> password) {
        return password.isDefined() ? password.get().toCharArray() : null;
    }

    private static @Nullable String orNull(Option<String> password) {
        return password.isDefined() ? password.get() : null;
    }

    /**
     * Admits a client whose certificate Spark would accept from a server, as every executor is one. Spark asks clients
     * for nothing, so a cluster's certificates may well be marked for servers only.
     */
    private record TrustAsServer(X509TrustManager spark) implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String keyType) throws CertificateException {
            // The JDK gives this name for the key exchange of every server in TLS 1.3.
            spark.checkServerTrusted(chain, "UNKNOWN");
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String keyExchange) throws CertificateException {
            spark.checkServerTrusted(chain, keyExchange);
        }

        /** Names no issuer: a client would withhold its certificate if only that itself is in the trust store. */
        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }

    /** Netty's readers of PEM files, which Spark uses too. Netty offers them only to subclasses. */
    private abstract static class Pem extends SslContext {
        static KeyManagerFactory keys(SSLOptions ssl) throws GeneralSecurityException, IOException {
            String password = orNull(ssl.privateKeyPassword());
            return buildKeyManagerFactory(
                    toX509Certificates(ssl.certChain().get()),
                    null,
                    toPrivateKey(ssl.privateKey().get(), password),
                    password,
                    null,
                    null);
        }

        /** Spark trusts the certificates of its own chain, and ignores any trust store. */
        static TrustManagerFactory trust(SSLOptions ssl) throws GeneralSecurityException, IOException {
            return buildTrustManagerFactory(ssl.certChain().get(), null, null);
        }
    }
}
