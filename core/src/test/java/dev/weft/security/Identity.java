package dev.weft.security;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.security.auth.x500.X500Principal;

/** A key with its certificate, made for one test run. */
record Identity(KeyPair keys, X509Certificate certificate) {
    static final Identity AUTHORITY = selfSigned("authority", -1, 1);
    static final Identity SERVER = AUTHORITY.issue("server", -1, 1, "127.0.0.1");
    static final Identity CLIENT = AUTHORITY.issue("client", -1, 1, "127.0.0.1");

    private static final int SEQUENCE = 0x30;
    private static final int OCTETS = 0x04;

    /** Its validity is in days from now. */
    static Identity selfSigned(String name, int from, int until) {
        return create(null, name, from, until, "127.0.0.1");
    }

    /** The host is an IP address or a name. */
    Identity issue(String name, int from, int until, String host) {
        return create(this, name, from, until, host);
    }

    /** Returns a context that shows this certificate, and trusts the authority. */
    SSLContext context() {
        return context(this, trusting(AUTHORITY));
    }

    /** With null, it has no certificate. */
    static SSLContext context(Identity own, TrustManager trust) {
        try {
            KeyManager[] keys = own == null ? new KeyManager[0] : new KeyManager[] {new OneKey(own)};
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys, new TrustManager[] {trust}, null);
            return context;
        } catch (GeneralSecurityException failure) {
            throw new AssertionError(failure);
        }
    }

    static TrustManager trusting(Identity... trusted) {
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (int index = 0; index < trusted.length; index++) {
                store.setCertificateEntry("trusted" + index, trusted[index].certificate);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException failure) {
            throw new AssertionError(failure);
        }
    }

    private static Identity create(Identity issuer, String name, int from, int until, String host) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(256);
            KeyPair keys = generator.generateKeyPair();
            byte[] subject = new X500Principal("CN=" + name).getEncoded();
            byte[] ecdsaWithSha256 = hex("300a06082a8648ce3d040302");
            byte[] alternativeName = Character.isDigit(host.charAt(0))
                    ? der(0x87, InetAddress.ofLiteral(host).getAddress())
                    : der(0x82, host.getBytes(StandardCharsets.US_ASCII));
            byte[] names = der(SEQUENCE, hex("0603551d11"), der(OCTETS, der(SEQUENCE, alternativeName)));
            byte[] mayIssue = hex(issuer == null ? "300f0603551d130101ff040530030101ff" : "");
            byte[] contents = der(
                    SEQUENCE,
                    hex("a003020102020101"),
                    ecdsaWithSha256,
                    issuer == null
                            ? subject
                            : issuer.certificate.getSubjectX500Principal().getEncoded(),
                    der(SEQUENCE, day(from), day(until)),
                    subject,
                    keys.getPublic().getEncoded(),
                    der(0xA3, der(SEQUENCE, mayIssue, names)));
            Signature signer = Signature.getInstance("SHA256withECDSA");
            signer.initSign((issuer == null ? keys : issuer.keys).getPrivate());
            signer.update(contents);
            byte[] whole = der(SEQUENCE, contents, ecdsaWithSha256, der(0x03, new byte[1], signer.sign()));
            return new Identity(keys, (X509Certificate)
                    CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(whole)));
        } catch (GeneralSecurityException failure) {
            throw new AssertionError(failure);
        }
    }

    private static byte[] day(int fromNow) {
        String text = DateTimeFormatter.ofPattern("yyyyMMddHHmmss'Z'", Locale.ROOT)
                .format(Instant.now().plus(Duration.ofDays(fromNow)).atOffset(ZoneOffset.UTC));
        return der(0x18, text.getBytes(StandardCharsets.US_ASCII));
    }

    private static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits);
    }

    private static byte[] der(int tag, byte[]... parts) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        Stream.of(parts).forEach(body::writeBytes);
        int length = body.size();
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        whole.write(tag);
        if (length > 0x7F) {
            whole.writeBytes(length > 0xFF ? new byte[] {(byte) 0x82, (byte) (length >> 8)} : new byte[] {(byte) 0x81});
        }
        whole.write(length);
        whole.writeBytes(body.toByteArray());
        return whole.toByteArray();
    }

    /** Shows its certificate whichever issuers the peer asks for, so that it is the peer that judges it. */
    private static final class OneKey extends X509ExtendedKeyManager {
        private final Identity own;

        OneKey(Identity own) {
            this.own = own;
        }

        @Override
        public String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
            return chooseClientAlias(types, issuers, null);
        }

        @Override
        public String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
            return chooseServerAlias(type, issuers, null);
        }

        @Override
        public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
            return List.of(types).contains("EC") ? "own" : null;
        }

        @Override
        public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
            return type.equals("EC") ? "own" : null;
        }

        @Override
        public String[] getClientAliases(String type, Principal[] issuers) {
            return new String[] {"own"};
        }

        @Override
        public String[] getServerAliases(String type, Principal[] issuers) {
            return new String[] {"own"};
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return new X509Certificate[] {own.certificate};
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return own.keys.getPrivate();
        }
    }
}
