package dev.weft.cli.check;

import dev.weft.cli.Version;
import java.time.Duration;

/** The first message of each end. Its fields must never change, so that any two releases can tell each other apart. */
final class Greeting {
    static final String PROGRAM = "weft check";

    /** Raise it with any change to the later messages, or to the steps of a trial. */
    private static final int PROTOCOL = 1;

    private Greeting() {}

    static void exchange(Control control, Duration timeout) {
        control.send(Message.of(PROGRAM, PROTOCOL, Version.number()));
        Message greeting = control.receive(timeout);
        if (!greeting.text().equals(PROGRAM)) {
            throw ControlException.malformed();
        }
        if (greeting.number() != PROTOCOL) {
            throw new ControlException("the other end has another version of weft check: Weft " + greeting.text()
                    + " there, and " + Version.number() + " here");
        }
    }
}
