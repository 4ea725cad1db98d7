package dev.weft.netty;

import io.netty.channel.ChannelOption;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** Stores and validates a channel's socket options. */
final class OptionValues {
    static final int DEFAULT_RECEIVE_BUFFER = 1 << 20;

    /** Smaller buffer sizes are raised to this, as the kernel raises them to its own minimum. */
    private static final int MIN_BUFFER_BYTES = 16 * 1024;

    private static final int MIN_SILENCE_MILLIS = 50;

    private final Map<ChannelOption<?>, Object> defaults;
    private final Map<ChannelOption<?>, Object> given = new ConcurrentHashMap<>();

    private final Runnable onChange;

    OptionValues(Map<ChannelOption<?>, Object> defaults, Runnable onChange) {
        this.onChange = onChange;
        this.defaults = defaults;
    }

    boolean has(ChannelOption<?> option) {
        return defaults.containsKey(option);
    }

    boolean isGiven(ChannelOption<?> option) {
        return given.containsKey(option);
    }

    @SuppressWarnings("unchecked")
    <T> T get(ChannelOption<T> option) {
        Object value = given.get(option);
        return (T) (value != null ? value : Objects.requireNonNull(defaults.get(option)));
    }

    <T> void set(ChannelOption<T> option, T value) {
        option.validate(value);
        if (option.equals(ChannelOption.SO_SNDBUF) || option.equals(ChannelOption.SO_RCVBUF)) {
            given.put(option, Math.max(atLeast(1, option, value), MIN_BUFFER_BYTES));
        } else if (option.equals(ChannelOption.SO_BACKLOG)) {
            given.put(option, atLeast(0, option, value));
        } else if (option.equals(WeftChannelOption.PLAIN_CLIENT_SILENCE_MILLIS)) {
            given.put(option, atLeast(MIN_SILENCE_MILLIS, option, value));
        } else if (option.equals(WeftChannelOption.PLAIN_FALLBACK_MILLIS)) {
            given.put(option, atLeast(1, option, value));
        } else {
            given.put(option, value);
        }
        onChange.run();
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
