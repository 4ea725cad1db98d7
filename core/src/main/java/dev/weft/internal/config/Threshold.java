package dev.weft.internal.config;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A message size at which the protocol changes. UCX accepts one size for peers on this host and one for the rest, as in
 * {@code intra:8k,inter:auto}. Weft has a single threshold, and takes the lowest size given.
 */
final class Threshold implements Syntax<Long> {
    private static final Syntax<Long> SIZE =
            Quantity.size().orAuto().orInfinite().lenient();
    private static final List<String> SCOPES = List.of("intra", "inter");
    private static final String ANY_SCOPE = "";

    @Override
    public Long parse(String text, List<String> warnings) {
        if (text.indexOf(',') < 0 && text.indexOf(':') < 0) {
            return SIZE.parse(text, warnings);
        }
        Map<String, String> sizes = new HashMap<>();
        for (String item : NameList.split(text.toLowerCase(Locale.ROOT))) {
            int colon = item.indexOf(':');
            String scope = colon < 0
                    ? ANY_SCOPE
                    : NameList.oneOf(item.substring(0, colon).strip(), SCOPES);
            String replaced =
                    sizes.put(scope, item.substring(colon + 1).split(":", -1)[0].strip());
            if (replaced != null) {
                warnings.add("It holds more than one size, and '" + item + "' replaces '" + replaced + "'.");
            }
        }
        if (sizes.isEmpty()) {
            throw new IllegalArgumentException("It holds no size.");
        }
        long lowest = Setting.AUTO;
        for (String scope : SCOPES) {
            long size = SIZE.parse(sizes.getOrDefault(scope, sizes.getOrDefault(ANY_SCOPE, "auto")), warnings);
            if (size != Setting.AUTO && (lowest == Setting.AUTO || size < lowest)) {
                lowest = size;
            }
        }
        return lowest;
    }

    @Override
    public String describe() {
        return SIZE.describe();
    }
}
