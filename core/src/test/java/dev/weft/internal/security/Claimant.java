package dev.weft.internal.security;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;

/** The peers that may try to pass for a holder of {@link #SECRET}. Each trusts a real holder, so that it gets as far as it can. */
@SuppressWarnings("ImmutableEnumChecker") // Each makes its keys once, when they are first needed.
public enum Claimant {
    GENUINE,
    WITH_ANOTHER_SECRET,
    /** It has seen the name of the secret's key, which is sent in the clear. */
    WITH_THE_NAME,
    /** It has the certificate too, but not the private key. */
    WITH_THE_CERTIFICATE;

    public static final String SECRET = "only-for-tests-Qm7vX2kLp9RwZt4n";

    private SecretKeyManager keys;
    private SSLContext context;

    /** Returns an engine whose handshake has begun. */
    public synchronized SSLEngine newEngine(boolean isClient) {
        try {
            if (context == null) {
                makeContext();
            }
            SSLEngine engine = context.createSSLEngine();
            engine.setUseClientMode(isClient);
            SSLParameters parameters = engine.getSSLParameters();
            parameters.setProtocols(new String[] {Security.PROTOCOL});
            parameters.setNeedClientAuth(true);
            parameters.setServerNames(isClient ? List.of(keys.serverName()) : null);
            engine.setSSLParameters(parameters);
            engine.beginHandshake();
            return engine;
        } catch (GeneralSecurityException | SSLException failure) {
            throw new AssertionError(failure);
        }
    }

    private void makeContext() throws GeneralSecurityException {
        DerivedKey right = DerivedKey.of(SECRET.getBytes(StandardCharsets.US_ASCII));
        DerivedKey wrong = DerivedKey.of(new byte[32]);
        keys = new SecretKeyManager(List.of(
                switch (this) {
                    case GENUINE -> right;
                    case WITH_ANOTHER_SECRET -> wrong;
                    case WITH_THE_NAME -> new DerivedKey(right.name(), wrong.privateKey(), wrong.certificate());
                    case WITH_THE_CERTIFICATE -> new DerivedKey(right.name(), wrong.privateKey(), right.certificate());
                }));
        context = SSLContext.getInstance(Security.PROTOCOL);
        context.init(new KeyManager[] {keys}, new TrustManager[] {new SecretTrustManager(List.of(right))}, null);
        // The JDK then issues no ticket, which would make one run depend on another.
        context.getServerSessionContext().setSessionTimeout(Integer.MAX_VALUE);
        context.getServerSessionContext().setSessionCacheSize(1);
        context.getClientSessionContext().setSessionCacheSize(1);
    }
}
