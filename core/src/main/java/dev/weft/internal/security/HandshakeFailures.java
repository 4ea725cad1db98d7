package dev.weft.internal.security;

import dev.weft.Status;
import dev.weft.internal.config.Log;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.HashSet;
import java.util.Set;
import javax.net.ssl.SSLException;

/** Turns what an engine throws into a sentence that names the cause. */
final class HandshakeFailures {
    private static final String ALERT = "(?is).*(received fatal alert|alert_).*";

    private HandshakeFailures() {}

    static Status explain(Throwable failure, String peer, boolean usesSecret) {
        StringBuilder text = new StringBuilder();
        boolean outOfDate = false;
        Set<Throwable> seen = new HashSet<>();
        for (Throwable cause = failure; cause != null && seen.add(cause); cause = cause.getCause()) {
            outOfDate |=
                    cause instanceof CertificateExpiredException || cause instanceof CertificateNotYetValidException;
            String message = cause instanceof SSLException || cause instanceof GeneralSecurityException
                    ? cause.getMessage()
                    : cause.toString();
            if (message != null && text.indexOf(message) < 0) {
                text.append(text.isEmpty() ? "" : ": ").append(message);
            }
        }
        String cause =
                outOfDate ? "its certificate has expired, or is not valid yet" : cause(text.toString(), usesSecret);
        return of(peer, Log.escape(cause.isEmpty() ? text.toString() : cause + " [" + text + "]"));
    }

    static Status of(String peer, String cause) {
        return Status.AUTHENTICATION_FAILED.withDetail("the TLS handshake with " + peer + " failed: " + cause);
    }

    /** Engines tell the kind of a failure only in its text, by TLS's name for the alert. */
    private static String cause(String text, boolean usesSecret) {
        boolean fromPeer = text.matches(ALERT);
        if (mentions(text, "bad_record_mac|decrypt_error|unexpected_message|decode_error|tag mismatch")) {
            return "its bytes were changed, replayed or reflected on their way";
        }
        if (mentions(text, "protocol_version|unsupported_protocol")) {
            return "the two ends do not both use TLS 1.3";
        }
        if (usesSecret) {
            return mentions(text, "handshake_failure|certificate")
                    ? "the two ends do not have the same secret (WEFT_SECRET or WEFT_SECRET_FILE)"
                    : "";
        }
        if (mentions(text, "certificate_expired")) {
            return fromPeer ? "it says that this end's certificate has expired" : "its certificate has expired";
        }
        if (mentions(text, "no name matching|subject alternative")) {
            return "its certificate is for another host name";
        }
        if (mentions(text, "certificate|unknown_ca")) {
            return fromPeer
                    ? "it does not trust this end's certificate, or expected one for another host name"
                    : "it has shown no certificate that this end trusts";
        }
        return "";
    }

    private static boolean mentions(String text, String words) {
        return text.matches("(?is).*(" + words + ").*");
    }
}
