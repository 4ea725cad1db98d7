package dev.weft.internal.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which devices may be used. An item is a name, or a range of names such as {@code mlx5_[0-3]:1}. */
public final class DeviceList {
    /** UCX's name for the one device of each shared-memory transport, and of {@code self}. */
    static final String MEMORY = "memory";

    static final Syntax<DeviceList> NETWORK = new Parser(false);
    static final Syntax<DeviceList> IN_MEMORY = new Parser(true);

    private final boolean inverted;
    private final List<Item> items = new ArrayList<>();

    private DeviceList(NameList list, List<String> warnings) {
        inverted = list.inverted();
        for (String name : list.names()) {
            items.add(Item.parse(name, warnings));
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

    /** Lists the items that request a device and match none of those present. */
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
        static Item parse(String text, List<String> warnings) {
            if (text.indexOf('[') < 0 && text.indexOf(']') < 0) {
                return new Item(text, null);
            }
            Range range = Range.parse(text);
            if (range == null) {
                warnings.add("'" + text + "' is not a rising range such as eth[0-3], so it counts as one name.");
            }
            return new Item(text, range);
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
        private static final Pattern FORM = Pattern.compile("([^\\[\\]]*)\\[(\\d{1,18})-(\\d{1,18})]([^\\[\\]]*)");
        private static final Pattern INDEX = Pattern.compile("0|[1-9]\\d{0,17}");

        static @Nullable Range parse(String text) {
            Matcher parts = FORM.matcher(text);
            if (!parts.matches()) {
                return null;
            }
            long first = Long.parseLong(parts.group(2));
            long last = Long.parseLong(parts.group(3));
            return first <= last ? new Range(parts.group(1), first, last, parts.group(4)) : null;
        }

        boolean contains(String device) {
            int end = device.length() - suffix.length();
            if (end < prefix.length() || !device.startsWith(prefix) || !device.endsWith(suffix)) {
                return false;
            }
            String index = device.substring(prefix.length(), end);
            return INDEX.matcher(index).matches() && first <= Long.parseLong(index) && Long.parseLong(index) <= last;
        }
    }

    private record Parser(boolean inMemory) implements Syntax<DeviceList> {
        @Override
        public DeviceList parse(String text, List<String> warnings) {
            DeviceList list = new DeviceList(NameList.parse(text, warnings), warnings);
            List<String> unknown = inMemory ? list.missingFrom(List.of(MEMORY)) : List.of();
            for (String name : unknown) {
                String problem = TransportList.isName(name)
                        ? "'" + name + "' is a transport, which UCX_TLS selects, and not a device."
                        : "There is no device '" + name + "'.";
                warnings.add(problem + Spelling.hint(MEMORY));
            }
            return list;
        }

        @Override
        public String describe() {
            return inMemory ? "all, memory, or nothing" : "all, a list of devices, or ^ and a list to exclude";
        }
    }
}
