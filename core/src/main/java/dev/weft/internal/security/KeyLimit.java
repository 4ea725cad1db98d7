package dev.weft.internal.security;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * How much the JDK's engine may decrypt before it asks the peer for new keys. Left alone it asks at its limit, and again for
 * each record until the answer comes. BoringSSL never changes its keys unasked, and takes so many requests for an attack.
 */
final class KeyLimit {
    static final long BYTES = lowestOfJdk() / 4;

    private KeyLimit() {}

    private static long lowestOfJdk() {
        return Pattern.compile("(?i)KeyUpdate\\s+(2\\^)?(\\d{1,18})")
                .matcher(String.valueOf(java.security.Security.getProperty("jdk.tls.keyLimits")))
                .results()
                .mapToLong(KeyLimit::bytes)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private static long bytes(MatchResult limit) {
        long number = Long.parseLong(limit.group(2));
        return limit.group(1) == null ? number : (long) Math.pow(2, (double) number);
    }
}
