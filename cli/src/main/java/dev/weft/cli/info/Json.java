package dev.weft.cli.info;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes maps, lists, numbers, booleans, optional values and text as indented JSON, in ASCII. */
final class Json {
    private Json() {}

    /** Makes an object that keeps its order, from names and values in turn. */
    static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int index = 0; index < namesAndValues.length; index += 2) {
            object.put((String) namesAndValues[index], namesAndValues[index + 1]);
        }
        return object;
    }

    static String write(Object value) {
        return switch (value) {
            case Map<?, ?> map -> block("{", map.entrySet().stream().map(Json::member), "}");
            case List<?> list -> block("[", list.stream().map(Json::write), "]");
            case Optional<?> optional -> optional.map(Json::write).orElse("null");
            case Number number -> number.toString();
            case Boolean flag -> flag.toString();
            default -> quote(value.toString());
        };
    }

    private static String member(Map.Entry<?, ?> entry) {
        return quote(String.valueOf(entry.getKey())) + ": " + write(entry.getValue());
    }

    private static String block(String open, Stream<String> items, String close) {
        String body = items.collect(Collectors.joining(",\n"));
        return body.isEmpty() ? open + close : open + "\n" + body.indent(2) + close;
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        text.chars().forEach(unit -> {
            if (unit == '"' || unit == '\\') {
                quoted.append('\\').append((char) unit);
            } else if (unit < ' ' || unit > '~') {
                quoted.append(String.format("\\u%04x", unit));
            } else {
                quoted.append((char) unit);
            }
        });
        return quoted.append('"').toString();
    }
}
