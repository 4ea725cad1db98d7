package dev.weft.internal.config;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A quantity that native UCX parses too. UCX uses {@code sscanf}, which accepts signs and exponents and ignores
 * trailing text, and it checks few ranges. Weft parses such a value as UCX does, clamps it to Weft's range, and warns.
 */
final class LenientQuantity implements Syntax<Long> {
    /**
     * Patterns for the number and the unit. A holder class compiles them lazily, since most processes never need them.
     */
    private static final class Patterns {
        static final Pattern SIZE = Pattern.compile("(?s)([+-]?\\d++)(?:([bkmgt])(?:b.*)?)?");
        static final Pattern COUNT = Pattern.compile("(?s)([+-]?\\d++)().*");
        static final Pattern TIME = Pattern.compile("(?s)([+-]?(?:0x\\p{XDigit}++(?:\\.\\p{XDigit}*+)?(?:p[+-]?\\d++)?"
                + "|(?:\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?|inf(?:inity)?|nan))(?:e[+-]?)?([ms]?$|[mun]s).*");
    }

    /** Native UCX stores {@code auto} in an unsigned size or count as this number. */
    private static final double NATIVE_AUTO = -2;

    private final Quantity strict;
    private final boolean acceptsInfinity;

    LenientQuantity(Quantity strict, boolean acceptsInfinity) {
        this.strict = strict;
        this.acceptsInfinity = acceptsInfinity;
    }

    @Override
    public Long parse(String text, List<String> warnings) {
        try {
            return strict.parse(text);
        } catch (IllegalArgumentException invalid) {
            Long scanned = scan(text.toLowerCase(Locale.ROOT));
            if (scanned == null || (!acceptsInfinity && (scanned == Setting.INFINITE || scanned == Setting.AUTO))) {
                throw invalid;
            }
            String nearest = strict.nearestTo(scanned);
            warnings.add("'" + text + "' counts as " + nearest + ". Expected " + describe() + ".");
            return strict.parse(nearest);
        }
    }

    @Override
    public String describe() {
        return strict.describe();
    }

    /** Returns the value that native UCX reads, or null if it reads none. */
    private @Nullable Long scan(String text) {
        if (text.equals("inf")) {
            return Setting.INFINITE;
        }
        Matcher parts = (switch (strict.kind()) {
                    case SIZE -> Patterns.SIZE;
                    case TIME -> Patterns.TIME;
                    case COUNT -> Patterns.COUNT;
                })
                .matcher(text);
        if (!parts.matches()) {
            return null;
        }
        double value = number(parts.group(1)) * (double) strict.scale(parts.group(2) == null ? "" : parts.group(2));
        if (value >= 0 || strict.kind() == Quantity.Kind.TIME) {
            return Math.max(0, Math.round(value));
        }
        // Sizes and counts are unsigned, so a negative one is huge.
        return value == NATIVE_AUTO ? Setting.AUTO : Setting.INFINITE;
    }

    /** Reads C's spelling of a floating-point number. */
    private static double number(String text) {
        if (text.contains("n")) {
            return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return Double.parseDouble(text.contains("x") && !text.contains("p") ? text + "p0" : text);
    }
}
