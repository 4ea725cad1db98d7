package dev.weft.internal.config;

import java.util.List;

/** Ports from {@code first} to {@code last}, both included. Port 0 lets the system choose. */
public record PortRange(int first, int last) {
    static final Syntax<PortRange> SYNTAX = new Syntax<>() {
        private final Syntax<Long> port = Quantity.count().atMost("65535").lenient();

        @Override
        public PortRange parse(String text, List<String> warnings) {
            int dash = text.indexOf('-');
            int first = port(dash < 0 ? text : text.substring(0, dash), warnings);
            int last = dash < 0 ? first : port(text.substring(dash + 1), warnings);
            if (first <= last) {
                return new PortRange(first, last);
            }
            if (last != 0) {
                throw new IllegalArgumentException("It runs backwards." + Spelling.hint(last + "-" + first));
            }
            warnings.add("A range that ends at 0 means any port.");
            return new PortRange(0, 0);
        }

        private int port(String text, List<String> warnings) {
            return port.parse(text.strip(), warnings).intValue();
        }

        @Override
        public String describe() {
            return "a port up to 65535, or a range such as 7000-7100";
        }
    };
}
