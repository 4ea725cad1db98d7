package dev.weft.internal.config;

import java.util.List;
import java.util.Locale;

/**
 * A message size at which the protocol changes. UCX can take one for peers on this host and one for the rest, as in
 * {@code intra:8k,inter:auto}. Weft has a single threshold, and takes the lowest size given.
 */
final class Threshold implements Syntax<Long> {
    private static final Quantity SIZE = Quantity.size().orAuto().orInfinite();

    @Override
    public Long parse(String text) {
        List<String> items = Items.split(text.toLowerCase(Locale.ROOT));
        if (items.size() <= 1 && text.indexOf(':') < 0) {
            return SIZE.parse(text);
        }
        long lowest = Setting.AUTO;
        boolean unnamedSeen = false;
        for (String item : items) {
            int colon = item.indexOf(':');
            if (colon >= 0) {
                Items.oneOf(item.substring(0, colon).strip(), List.of("intra", "inter"));
            } else if (unnamedSeen) {
                throw new IllegalArgumentException("It holds more than one size.");
            }
            unnamedSeen |= colon < 0;
            long size = SIZE.parse(item.substring(colon + 1).strip());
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
