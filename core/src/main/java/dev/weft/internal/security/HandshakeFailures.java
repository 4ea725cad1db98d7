package dev.weft.internal.security;

import dev.weft.Status;
import dev.weft.internal.config.Log;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLException;

/** Turns what an engine throws into a sentence that names the cause. */
final class HandshakeFailures {
    private static final String ALERT = "received fatal alert|alert received|alert_";

    private HandshakeFailures() {}

    static Status explain(Throwable failure, String peer, boolean usesSecret) {
        List<Throwable> chain = chainOf(failure);
        String text = textOf(chain);
        String cause;
        if (chain.stream()
                .anyMatch(link -> link instanceof CertificateExpiredException
                        || link instanceof CertificateNotYetValidException)) {
            cause = "its certificate has expired, or is not valid yet";
        } else {
            cause = cause(text, usesSecret);
        }
        return of(peer, Log.escape(cause.isEmpty() ? text : cause + " [" + text + "]"));
    }

    static Status ofEngineSource(Throwable failure, String peer) {
        return of(peer, Log.escape("this end could not make a TLS 1.3 engine [" + textOf(chainOf(failure)) + "]"));
    }

    private static List<Throwable> chainOf(Throwable failure) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable link = failure; link != null && !chain.contains(link); link = link.getCause()) {
            chain.add(link);
        }
        return chain;
    }

    private static String textOf(List<Throwable> chain) {
        StringBuilder text = new StringBuilder();
        for (Throwable link : chain) {
            String message = link instanceof SSLException || link instanceof GeneralSecurityException
                    ? link.getMessage()
                    : link.toString();
            if (message != null && text.indexOf(message) < 0) {
                text.append(text.isEmpty() ? "" : ": ").append(message);
            }
        }
        return text.toString();
    }

    static Status of(String peer, String cause) {
        return Status.AUTHENTICATION_FAILED.withDetail("the TLS handshake with " + peer + " failed: " + cause);
    }

    /** Engines tell the kind of a failure only in its text, by TLS's name for the alert. */
    private static String cause(String text, boolean usesSecret) {
        boolean fromPeer = mentions(text, ALERT);
        // The JDK takes OpenSSL's early alerts for unexpected messages, since they are not encrypted.
        String unexpected =
                mentions(text, "plaintext alert") ? "Alert: (unexpected_message|close_notify)" : "unexpected_message";
        if (mentions(text, "bad_record_mac|decrypt_error|decode_error|tag mismatch|handshake fragment|" + unexpected)) {
            return "the bytes were changed, replayed or reflected on their way";
        }
        if (mentions(text, "protocol_version|unsupported_protocol")) {
            return "the two ends do not both use TLS 1.3";
        }
        if (fromPeer && mentions(text, "internal_error")) {
            return "it has had an error of its own, which its log names";
        }
        if (usesSecret) {
            return mentions(text, "handshake_failure|certificate|unknown_ca")
                    ? "the two ends do not have the same secret (WEFT_SECRET or WEFT_SECRET_FILE)"
                    : "";
        }
        return fromPeer ? causeOfAlert(text) : causeOfRefusal(text);
    }

    private static String causeOfAlert(String text) {
        if (mentions(text, "certificate_expired")) {
            return "it says that this end's certificate has expired";
        }
        if (mentions(text, "certificate_required")) {
            return "this end has no certificate from an issuer that it trusts";
        }
        if (mentions(text, "certificate|unknown_ca")) {
            // The JDK sends one alert for all of these.
            return "it has refused this end's certificate as untrusted, out of date or for another host name";
        }
        if (mentions(text, "handshake_failure")) {
            return "it has no certificate to show, uses a secret, or has no algorithm in common with this end";
        }
        return "";
    }

    private static String causeOfRefusal(String text) {
        if (mentions(text, "certificate_expired")) {
            return "its certificate has expired";
        }
        if (mentions(text, "no name matching|subject alternative")) {
            return "its certificate is for another host name";
        }
        if (mentions(text, "no available authentication scheme")) {
            return "this end has no certificate that it would accept";
        }
        return mentions(text, "certificate|unknown_ca|certification path")
                ? "it has shown no certificate that this end trusts"
                : "";
    }

    private static boolean mentions(String text, String words) {
        return text.matches("(?is).*(" + words + ").*");
    }
}
