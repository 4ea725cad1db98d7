package dev.weft.internal.security;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.NamedParameterSpec;
import java.util.Arrays;
import java.util.HexFormat;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;
import javax.security.auth.x500.X500Principal;

/**
 * The Ed25519 key that a secret stands for, in a self-signed certificate. The JDK has no pre-shared keys for TLS 1.3, so
 * peers prove that they have the secret by signing with this key.
 *
 * @param name a DNS label made from the public key, by which two ends find a secret that both have
 */
record DerivedKey(String name, PrivateKey privateKey, X509Certificate certificate) {
    private static final String ALGORITHM = "Ed25519";

    /** The seed must become the key as RFC 8032 says, which only this provider is known to do. */
    private static final String PROVIDER = "SunEC";

    private static final byte[] LABEL = "weft secret 1 ed25519".getBytes(StandardCharsets.US_ASCII);
    private static final int SEED_LENGTH = 32;
    private static final int NAME_BYTES = 8;

    // The parts of a certificate, in DER.
    private static final int SEQUENCE = 0x30;
    private static final int BIT_STRING = 0x03;
    private static final byte[] VERSION_AND_SERIAL = HexFormat.of().parseHex("a003020102020101");
    private static final byte[] SIGNED_WITH_ED25519 = HexFormat.of().parseHex("300506032b6570");

    /** From 1970 for ever, so that no host's clock matters. */
    private static final byte[] VALIDITY = der(
            SEQUENCE,
            der(0x17, "700101000000Z".getBytes(StandardCharsets.US_ASCII)),
            der(0x18, "99991231235959Z".getBytes(StandardCharsets.US_ASCII)));

    /** The JDK computes a public key only while it generates a pair, so the seed stands in for its random bytes. */
    @SuppressWarnings("serial")
    private static final class Seed extends SecureRandom {
        private final byte[] seed;

        Seed(byte[] seed) {
            this.seed = seed;
        }

        @Override
        public void nextBytes(byte[] bytes) {
            System.arraycopy(seed, 0, bytes, 0, bytes.length);
        }
    }

    static DerivedKey of(byte[] secret) throws GeneralSecurityException {
        KeyPair pair = pairOf(KDF.getInstance("HKDF-SHA256")
                .deriveData(HKDFParameterSpec.ofExtract().addIKM(secret).thenExpand(LABEL, SEED_LENGTH)));
        byte[] digest =
                MessageDigest.getInstance("SHA-256").digest(pair.getPublic().getEncoded());
        String name = "weft-" + HexFormat.of().formatHex(digest, 0, NAME_BYTES);
        return new DerivedKey(name, pair.getPrivate(), certify(name, pair));
    }

    static KeyPair pairOf(byte[] seed) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(ALGORITHM, PROVIDER);
        generator.initialize(NamedParameterSpec.ED25519, new Seed(seed));
        KeyPair pair = generator.generateKeyPair();
        if (!Arrays.equals(seed, ((EdECPrivateKey) pair.getPrivate()).getBytes().orElse(null))) {
            throw new GeneralSecurityException("this JDK does not make an Ed25519 key from the given seed");
        }
        return pair;
    }

    /** The JDK has no public API that makes a certificate. */
    private static X509Certificate certify(String name, KeyPair pair) throws GeneralSecurityException {
        byte[] subject = new X500Principal("CN=" + name).getEncoded();
        byte[] contents = der(
                SEQUENCE,
                VERSION_AND_SERIAL,
                SIGNED_WITH_ED25519,
                subject,
                VALIDITY,
                subject,
                pair.getPublic().getEncoded());
        Signature signer = Signature.getInstance(ALGORITHM, PROVIDER);
        signer.initSign(pair.getPrivate());
        signer.update(contents);
        byte[] whole = der(SEQUENCE, contents, SIGNED_WITH_ED25519, der(BIT_STRING, new byte[1], signer.sign()));
        return (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(whole));
    }

    /** Encodes a value of up to 65,535 bytes. */
    private static byte[] der(int tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        output.write(tag);
        if (length > 0xFF) {
            output.write(0x82);
            output.write(length >> Byte.SIZE);
        } else if (length > 0x7F) {
            output.write(0x81);
        }
        output.write(length);
        Arrays.stream(parts).forEach(output::writeBytes);
        return output.toByteArray();
    }

    @Override
    public String toString() {
        return "DerivedKey";
    }
}
