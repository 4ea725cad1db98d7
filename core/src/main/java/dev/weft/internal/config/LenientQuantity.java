package dev.weft.internal.config;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A quantity that native UCX reads too. It uses {@code sscanf}, which takes signs and exponents and ignores what follows,
 * and it checks few ranges. Such a value is read as it is there, moved into Weft's range, and warned of.
 */
final class LenientQuantity implements Syntax<Long> {
    /** The number and the unit. Compiled on first use, which most processes never reach. */
    private static final class Forms {
        static final Pattern SIZE = Pattern.compile("(?s)([+-]?\\d++)(?:([bkmgt])(?:b.*)?)?");
        static final Pattern COUNT = Pattern.compile("(?s)([+-]?\\d++)().*");
        static final Pattern TIME = Pattern.compile("(?s)([+-]?(?:0x\\p{XDigit}++(?:\\.\\p{XDigit}*+)?(?:p[+-]?\\d++)?"
                + "|(?:\\d++\\.?\\d*+|\\.\\d++)(?:e[+-]?\\d++)?|inf(?:inity)?|nan))(?:e[+-]?)?([ms]?$|[mun]s).*");
    }

    /** Native UCX keeps {@code auto} in an unsigned size or count as this number. */
    private static final double NATIVE_AUTO = -2;

    private final Quantity strict;
    private final boolean takesInfinity;

    LenientQuantity(Quantity strict, boolean takesInfinity) {
        this.strict = strict;
        this.takesInfinity = takesInfinity;
    }

    @Override
    public Long parse(String text, List<String> warnings) {
        try {
            return strict.parse(text);
        } catch (IllegalArgumentException wrong) {
            Long scanned = scan(text.toLowerCase(Locale.ROOT));
            if (scanned == null || (!takesInfinity && (scanned == Setting.INFINITE || scanned == Setting.AUTO))) {
                throw wrong;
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
                    case SIZE -> Forms.SIZE;
                    case TIME -> Forms.TIME;
                    case COUNT -> Forms.COUNT;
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
