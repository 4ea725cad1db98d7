package dev.weft.cli.check;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;

/** A control message: fields of text that are read in the order in which they were added. */
final class Message {
    private static final String SEPARATOR = "\n";
    private static final int MAX_FIELD_LENGTH = 1 << 15;

    private final Queue<String> fields = new ArrayDeque<>();

    static Message of(Object... fields) {
        return new Message().add(fields);
    }

    /** Escapes every field, so that nothing from the peer can reach a terminal as it came. */
    static Message decode(byte[] bytes) {
        return of((Object[]) new String(bytes, StandardCharsets.UTF_8).split(SEPARATOR, -1));
    }

    byte[] encode() {
        return String.join(SEPARATOR, fields).getBytes(StandardCharsets.UTF_8);
    }

    Message add(Object... values) {
        Arrays.stream(values)
                .map(value -> Report.escape(value.toString()))
                .forEach(text -> fields.add(text.substring(0, Math.min(text.length(), MAX_FIELD_LENGTH))));
        return this;
    }

    Message addList(List<String> values) {
        return add(values.size()).add(values.toArray());
    }

    Message append(Message other) {
        fields.addAll(other.fields);
        return this;
    }

    boolean startsWith(String field) {
        return field.equals(fields.peek());
    }

    String text() {
        String field = fields.poll();
        if (field == null) {
            throw ControlException.malformed();
        }
        return field;
    }

    long number(long least, long most) {
        try {
            long number = Long.parseLong(text());
            if (number >= least && number <= most) {
                return number;
            }
        } catch (NumberFormatException _) {
            // It is as malformed as a number out of range.
        }
        throw ControlException.malformed();
    }

    long number() {
        return number(Long.MIN_VALUE, Long.MAX_VALUE);
    }

    List<String> list() {
        return Stream.generate(this::text).limit(number(0, fields.size())).toList();
    }
}
