package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which devices may be used. An item is a name, or a range of names such as {@code mlx5_[0-3]:1}. */
public final class DeviceList {
    /** UCX's name for the one device of each shared-memory transport, and of {@code self}. */
    static final String MEMORY = "memory";

    static final Syntax<DeviceList> NETWORK = new Reader(false);
    static final Syntax<DeviceList> IN_MEMORY = new Reader(true);

    private final boolean inverted;
    private final List<Item> items = new ArrayList<>();

    private DeviceList(Items list) {
        inverted = list.inverted();
        for (String name : list.names()) {
            items.add(Item.parse(name));
        }
    }

    /** Tells whether the device may be used. A name without a port, such as {@code mlx5_0}, covers all its ports. */
    public boolean allows(String device) {
        for (Item item : items) {
            if (item.matches(device)) {
                return !inverted;
            }
        }
        return inverted;
    }

    /** Tells whether the device was asked for by name, rather than merely not excluded. */
    public boolean names(String device) {
        return !inverted && allows(device);
    }

    /** Lists the items that ask for a device and match none of these. */
    List<String> missingFrom(Collection<String> present) {
        List<String> missing = new ArrayList<>();
        for (Item item : items) {
            boolean satisfied = inverted;
            for (String device : present) {
                satisfied |= item.matches(device);
            }
            if (!satisfied) {
                missing.add(item.text());
            }
        }
        return missing;
    }

    private record Item(String text, @Nullable Range range) {
        static Item parse(String text) {
            return new Item(text, text.indexOf('[') < 0 && text.indexOf(']') < 0 ? null : Range.parse(text));
        }

        boolean matches(String device) {
            int port = device.lastIndexOf(':');
            return matchesExactly(device) || (port > 0 && matchesExactly(device.substring(0, port)));
        }

        private boolean matchesExactly(String device) {
            return range == null ? text.equals(device) : range.contains(device);
        }
    }

    private record Range(String prefix, long first, long last, String suffix) {
        private static final int MOST = 65535;
        private static final Quantity INDEX = Quantity.count().atMost(Integer.toString(MOST));

        static Range parse(String text) {
            int open = text.indexOf('[');
            int dash = text.indexOf('-', open);
            int close = text.indexOf(']');
            if (open >= 0 && open < dash && dash < close && text.lastIndexOf('[') == open) {
                long first = INDEX.parse(text.substring(open + 1, dash));
                long last = INDEX.parse(text.substring(dash + 1, close));
                if (first <= last) {
                    return new Range(text.substring(0, open), first, last, text.substring(close + 1));
                }
            }
            throw new IllegalArgumentException("'" + text + "' is not a rising range such as eth[0-3].");
        }

        boolean contains(String device) {
            for (long index = first; index <= last; index++) {
                if (device.equals(prefix + index + suffix)) {
                    return true;
                }
            }
            return false;
        }
    }

    private record Reader(boolean inMemory) implements Syntax<DeviceList> {
        @Override
        public DeviceList parse(String text) {
            DeviceList list = new DeviceList(Items.parse(text));
            List<String> unknown = inMemory ? list.missingFrom(List.of(MEMORY)) : List.of();
            if (!unknown.isEmpty()) {
                String name = unknown.getFirst();
                String complaint = TransportList.isName(name)
                        ? "'" + name + "' is a transport, which UCX_TLS selects, and not a device."
                        : "There is no device '" + name + "'.";
                throw new IllegalArgumentException(complaint + Spelling.hint(MEMORY));
            }
            return list;
        }

        @Override
        public String describe() {
            return inMemory ? "all, memory, or nothing" : "all, a list of devices, or ^ and a list to exclude";
        }
    }
}
