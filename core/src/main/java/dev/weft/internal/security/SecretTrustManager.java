package dev.weft.internal.security;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509TrustManager;

/** Trusts exactly the certificates that the secrets stand for. TLS then has the peer prove that it holds the key. */
final class SecretTrustManager implements X509TrustManager {
    private final List<X509Certificate> trusted;

    SecretTrustManager(List<DerivedKey> keys) {
        trusted = keys.stream().map(DerivedKey::certificate).toList();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authenticationType) throws CertificateException {
        if (trusted.stream().noneMatch(own -> own.getPublicKey().equals(chain[0].getPublicKey()))) {
            throw new CertificateException("its key comes from another secret");
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authenticationType) throws CertificateException {
        checkClientTrusted(chain, authenticationType);
    }

    /** Names none, since a server shows them to any stranger, who could test guesses against them. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
