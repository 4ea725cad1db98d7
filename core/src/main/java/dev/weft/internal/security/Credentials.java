package dev.weft.internal.security;

import java.net.InetAddress;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;

/**
 * What a handshake has proved about a peer.
 *
 * @param certificates the peer's own first; none if it has proved a secret
 */
public record Credentials(List<X509Certificate> certificates, Token token) {
    /** The tag of an iPAddress among a certificate's alternative names, in RFC 5280. */
    private static final Integer IP_ADDRESS = 7;

    /** Tells whether the peer's certificate was issued for this IP address. */
    public boolean certifies(InetAddress host) {
        try {
            Collection<List<?>> names = certificates.getFirst().getSubjectAlternativeNames();
            return names != null
                    && names.stream()
                            .anyMatch(name -> name.getFirst().equals(IP_ADDRESS)
                                    && InetAddress.ofLiteral((String) name.get(1))
                                            .equals(host));
        } catch (CertificateParsingException | IllegalArgumentException unreadable) {
            return false;
        }
    }
}
