package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The syntax of sizes in bytes, times in nanoseconds and counts: a number and a unit, within bounds. */
final class Quantity implements Syntax<Long> {
    private static final long SECOND = 1_000_000_000;
    private static final long UNKNOWN_UNIT = 0;
    private static final long UNBOUNDED = Setting.INFINITE - 1;

    enum Kind {
        SIZE,
        TIME,
        COUNT
    }

    private final Kind kind;
    private final @Nullable String minimum;
    private final @Nullable String maximum;
    private final List<String> keywords;

    private Quantity(Kind kind, @Nullable String minimum, @Nullable String maximum, List<String> keywords) {
        this.kind = kind;
        this.minimum = minimum;
        this.maximum = maximum;
        this.keywords = keywords;
    }

    static Quantity size() {
        return new Quantity(Kind.SIZE, null, null, List.of());
    }

    static Quantity time() {
        return new Quantity(Kind.TIME, null, null, List.of());
    }

    static Quantity count() {
        return new Quantity(Kind.COUNT, null, null, List.of());
    }

    Quantity atLeast(String bound) {
        return new Quantity(kind, bound, maximum, keywords);
    }

    Quantity atMost(String bound) {
        return new Quantity(kind, minimum, bound, keywords);
    }

    /** Also accepts {@code auto}, as {@link Setting#AUTO}. */
    Quantity orAuto() {
        return or("auto");
    }

    /** Also accepts {@code inf}, as {@link Setting#INFINITE}. */
    Quantity orInfinite() {
        return or("inf");
    }

    private Quantity or(String word) {
        List<String> more = new ArrayList<>(keywords);
        more.add(word);
        return new Quantity(kind, minimum, maximum, more);
    }

    /** Also accepts, with a warning, any value that native UCX tolerates. Every {@code UCX_} quantity needs it. */
    Syntax<Long> lenient() {
        return new LenientQuantity(this, true);
    }

    /** Like {@link #lenient()}, for a quantity that native UCX refuses if it is infinite or negative. */
    Syntax<Long> lenientIfFinite() {
        return new LenientQuantity(this, false);
    }

    Kind kind() {
        return kind;
    }

    /** Returns the text of the valid value that is nearest to this one. */
    String nearestTo(long value) {
        if (value == Setting.AUTO) {
            return keywords.contains("auto") ? "auto" : nearestTo(Setting.INFINITE);
        }
        if (value == Setting.INFINITE && keywords.contains("inf")) {
            return "inf";
        }
        if (minimum != null && value < amount(minimum)) {
            return minimum;
        }
        if (maximum != null && value > amount(maximum)) {
            return maximum;
        }
        return Math.min(value, UNBOUNDED) + (kind == Kind.TIME ? "ns" : "");
    }

    @Override
    public Long parse(String text, List<String> warnings) {
        return parse(text);
    }

    long parse(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        if (keywords.contains(lower)) {
            return lower.equals("auto") ? Setting.AUTO : Setting.INFINITE;
        }
        long value = amount(lower);
        if ((minimum != null && value < amount(minimum)) || value > (maximum == null ? UNBOUNDED : amount(maximum))) {
            throw new IllegalArgumentException("It is out of range.");
        }
        return value;
    }

    /** Returns the scaled number, or {@link Long#MAX_VALUE} if it is too large. */
    private long amount(String text) {
        int end = 0;
        while (end < text.length() && "0123456789.".indexOf(text.charAt(end)) >= 0) {
            end++;
        }
        String number = text.substring(0, end);
        String unit = text.substring(end).strip();
        int point = number.indexOf('.');
        if (number.isEmpty() || number.equals(".") || point != number.lastIndexOf('.')) {
            String word = text.startsWith("inf") && keywords.contains("inf") ? "inf" : Spelling.nearest(text, keywords);
            throw new IllegalArgumentException("It is not a valid number." + Spelling.hint(word));
        }
        if (point >= 0 && kind != Kind.TIME) {
            throw new IllegalArgumentException("It must be a whole number.");
        }
        long scale = scale(unit);
        if (scale == UNKNOWN_UNIT) {
            throw new IllegalArgumentException(
                    "There is no unit '" + unit + "'." + Spelling.hint(withShorterUnit(number, unit)));
        }
        try {
            return point >= 0
                    ? Math.round(Double.parseDouble(number) * (double) scale)
                    : Math.multiplyExact(Long.parseLong(number), scale);
        } catch (NumberFormatException | ArithmeticException tooLarge) {
            return Long.MAX_VALUE;
        }
    }

    /** Suggests a valid spelling for text such as {@code 8kk}, {@code 8KiB}, {@code 5sec} or {@code 5msec}. */
    private @Nullable String withShorterUnit(String number, String unit) {
        // "millis" also starts with the m of minutes.
        String intended = unit.startsWith("milli") ? "ms" : unit.startsWith("micro") ? "us" : unit;
        for (int length = Math.min(2, intended.length()); length > 0; length--) {
            if (scale(intended.substring(0, length)) != UNKNOWN_UNIT) {
                return number + intended.substring(0, length);
            }
        }
        return null;
    }

    long scale(String unit) {
        return switch (kind) {
            case COUNT -> unit.isEmpty() ? 1 : UNKNOWN_UNIT;
            case SIZE ->
                switch (unit) {
                    case "", "b" -> 1;
                    case "k", "kb" -> 1L << 10;
                    case "m", "mb" -> 1L << 20;
                    case "g", "gb" -> 1L << 30;
                    case "t", "tb" -> 1L << 40;
                    default -> UNKNOWN_UNIT;
                };
            case TIME ->
                switch (unit) {
                    case "ns" -> 1;
                    case "us" -> 1_000;
                    case "ms" -> 1_000_000;
                    case "", "s" -> SECOND;
                    case "m" -> 60 * SECOND;
                    default -> UNKNOWN_UNIT;
                };
        };
    }

    @Override
    public String describe() {
        StringBuilder text = new StringBuilder(
                switch (kind) {
                    case SIZE -> "a size (b, k, m, g, t)";
                    case TIME -> "a time (ns, us, ms, s, m)";
                    case COUNT -> "a whole number";
                });
        if (minimum != null) {
            text.append(maximum == null ? " of at least " + minimum : " from " + minimum + " to " + maximum);
        } else if (maximum != null) {
            text.append(" of at most ").append(maximum);
        }
        for (String word : keywords) {
            text.append(", or ").append(word);
        }
        return text.toString();
    }
}
