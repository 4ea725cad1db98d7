package dev.weft.internal.config;

/** Ports from {@code first} to {@code last}, both included. Port 0 lets the system choose. */
public record PortRange(int first, int last) {
    static final Syntax<PortRange> SYNTAX = new Syntax<>() {
        private final Quantity port = Quantity.count().atMost("65535");

        @Override
        public PortRange parse(String text) {
            int dash = text.indexOf('-');
            int first = port(dash < 0 ? text : text.substring(0, dash));
            int last = port(text.substring(dash + 1));
            if (first > last) {
                throw new IllegalArgumentException("It runs backwards." + Spelling.hint(last + "-" + first));
            }
            return new PortRange(first, last);
        }

        private int port(String text) {
            return port.parse(text.strip()).intValue();
        }

        @Override
        public String describe() {
            return "a port up to 65535, or a range such as 7000-7100";
        }
    };
}
