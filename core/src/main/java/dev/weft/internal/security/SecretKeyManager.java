package dev.weft.internal.security;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * Signs with a key that the peer has too. A client names its keys as the server name, and then answers with the one
 * that the server has chosen. So a stranger who only connects is shown nothing against which it could test guesses. One
 * who watches the network sees the names, and can.
 */
final class SecretKeyManager extends X509ExtendedKeyManager {
    private static final String KEY_TYPE = "EdDSA";

    private final List<DerivedKey> keys;

    SecretKeyManager(List<DerivedKey> keys) {
        this.keys = keys;
    }

    SNIServerName serverName() {
        return new SNIHostName(keys.stream().map(DerivedKey::name).collect(Collectors.joining(".")));
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal @Nullable [] issuers, SSLEngine engine) {
        List<String> wanted = new ArrayList<>();
        for (SNIServerName name : ((ExtendedSSLSession) engine.getHandshakeSession()).getRequestedServerNames()) {
            if (name instanceof SNIHostName host) {
                wanted.addAll(List.of(host.getAsciiName().split("\\.", -1)));
            }
        }
        return keyType.equals(KEY_TYPE) ? first(key -> wanted.contains(key.name())) : null;
    }

    @Override
    public @Nullable String chooseEngineClientAlias(
            String[] keyTypes, Principal @Nullable [] issuers, SSLEngine engine) {
        try {
            PublicKey chosen =
                    engine.getHandshakeSession().getPeerCertificates()[0].getPublicKey();
            return List.of(keyTypes).contains(KEY_TYPE)
                    ? first(key -> key.certificate().getPublicKey().equals(chosen))
                    : null;
        } catch (SSLPeerUnverifiedException anonymous) {
            return null;
        }
    }

    private @Nullable String first(Predicate<DerivedKey> test) {
        return keys.stream().filter(test).map(DerivedKey::name).findFirst().orElse(null);
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return new X509Certificate[] {named(alias).certificate()};
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return named(alias).privateKey();
    }

    private DerivedKey named(String alias) {
        return keys.stream().filter(key -> key.name().equals(alias)).findFirst().orElseThrow();
    }

    // The rest serves sockets, and these keys are only given to engines.

    @Override
    public String @Nullable [] getClientAliases(String keyType, Principal @Nullable [] issuers) {
        return null;
    }

    @Override
    public String @Nullable [] getServerAliases(String keyType, Principal @Nullable [] issuers) {
        return null;
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal @Nullable [] issuers, Socket socket) {
        return null;
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal @Nullable [] issuers, Socket socket) {
        return null;
    }
}
