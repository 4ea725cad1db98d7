package dev.weft.netty;

import dev.weft.TlsOptions;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.time.Duration;
import java.time.Instant;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A certificate authority that lives for one test. */
final class Authority {
    private final X509Bundle root;

    Authority(String name) throws Exception {
        root = new CertificateBuilder()
                .subject("CN=" + name)
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
    }

    X509Bundle issue(String name, String ipAddress) throws Exception {
        return describe(name, ipAddress).buildIssuedBy(root);
    }

    X509Bundle issueExpired(String name, String ipAddress) throws Exception {
        Instant now = Instant.now();
        return describe(name, ipAddress)
                .notBefore(now.minus(Duration.ofDays(2)))
                .notAfter(now.minus(Duration.ofHours(1)))
                .buildIssuedBy(root);
    }

    TrustManagerFactory trust() throws Exception {
        return root.toTrustManagerFactory();
    }

    /** Returns the options of an end on the JDK's engine that shows this identity, and trusts this authority. */
    TlsOptions jdkOptions(X509Bundle identity) throws Exception {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(identity.toKeyManagerFactory().getKeyManagers(), trust().getTrustManagers(), null);
        return TlsOptions.of(context);
    }

    private static CertificateBuilder describe(String name, String ipAddress) {
        return new CertificateBuilder()
                .subject("CN=" + name)
                .addSanIpAddress(ipAddress)
                .addSanDnsName("localhost");
    }
}
