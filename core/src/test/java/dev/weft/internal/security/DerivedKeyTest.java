package dev.weft.internal.security;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class DerivedKeyTest {
    private static final HexFormat HEX = HexFormat.of();

    /** What precedes an Ed25519 public key in X.509. */
    private static final String PREFIX = "302a300506032b6570032100";

    @Test
    void aSeedBecomesTheKeyOfRfc8032sFirstVector() throws GeneralSecurityException {
        KeyPair pair =
                DerivedKey.pairOf(HEX.parseHex("9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"));

        assertThat(HEX.formatHex(pair.getPublic().getEncoded()))
                .isEqualTo(PREFIX + "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a");
    }

    /** Peers of different releases must agree on this. The values come from Python's cryptography package. */
    @Test
    void aSecretAlwaysStandsForTheSameKeyAndName() throws GeneralSecurityException {
        DerivedKey key = DerivedKey.of("only-for-tests-Vq3xN8kLw2Rz".getBytes(StandardCharsets.US_ASCII));

        assertThat(HEX.formatHex(key.certificate().getPublicKey().getEncoded()))
                .isEqualTo(PREFIX + "e8aab51c347560e18d450b7eea9b1d168c0ca4e1d7520e806681ff842bdb9c65");
        assertThat(key.name()).isEqualTo("weft-7942465e673968e9");
        assertThat(key.certificate().getSubjectX500Principal().getName()).isEqualTo("CN=" + key.name());
        key.certificate().verify(key.certificate().getPublicKey());
        key.certificate().checkValidity();
    }
}
