package dev.weft.netty;

import io.netty.channel.ChannelOption;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The values of a channel's socket options. No socket stands behind them, so they are kept, and checked, here. */
final class OptionValues {
    static final int DEFAULT_RECEIVE_BUFFER = 1 << 20;

    /** Like the kernel, this raises a buffer size that is too small to work with. */
    private static final int SMALLEST_BUFFER = 16 * 1024;

    private final Map<ChannelOption<?>, Object> defaults;
    private final Map<ChannelOption<?>, Object> given = new ConcurrentHashMap<>();

    OptionValues(Map<ChannelOption<?>, Object> defaults) {
        this.defaults = defaults;
    }

    boolean has(ChannelOption<?> option) {
        return defaults.containsKey(option);
    }

    @SuppressWarnings("unchecked")
    <T> T get(ChannelOption<T> option) {
        Object value = given.get(option);
        return (T) (value != null ? value : Objects.requireNonNull(defaults.get(option)));
    }

    <T> void set(ChannelOption<T> option, T value) {
        option.validate(value);
        if (option.equals(ChannelOption.SO_SNDBUF) || option.equals(ChannelOption.SO_RCVBUF)) {
            given.put(option, Math.max(atLeast(1, option, value), SMALLEST_BUFFER));
        } else if (option.equals(ChannelOption.SO_BACKLOG)) {
            given.put(option, atLeast(0, option, value));
        } else {
            given.put(option, value);
        }
    }

    private static int atLeast(int least, ChannelOption<?> option, Object value) {
        int number = (Integer) value;
        if (number < least) {
            throw new IllegalArgumentException(option + " must be at least " + least + ", not " + number);
        }
        return number;
    }

    /** Adds every option with its value to a map, and returns that. */
    Map<ChannelOption<?>, Object> addTo(Map<ChannelOption<?>, Object> options) {
        options.putAll(defaults);
        options.putAll(given);
        return options;
    }
}
