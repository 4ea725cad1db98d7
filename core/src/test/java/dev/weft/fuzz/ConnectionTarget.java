package dev.weft.fuzz;

import dev.weft.internal.wire.ControlMessage;
import dev.weft.internal.wire.MalformedException;
import dev.weft.internal.wire.WireupMessage;

/** The messages of a control connection and of a wire-up. */
public final class ConnectionTarget {
    private ConnectionTarget() {}

    public static void fuzzerTestOneInput(byte[] bytes) {
        try {
            ControlMessage message = ControlMessage.parse(bytes);
            Check.that(message.headerVersion() == 1 || message.headerVersion() == 2, "a message has a known version");
            AddressTarget.Planner.routes(message.address());
        } catch (MalformedException refused) {
            Check.that(!refused.getMessage().isEmpty(), "a refusal has a reason");
        }
        try {
            WireupMessage wireup = WireupMessage.parse(bytes);
            Check.that(wireup.sequence() >= 0 && wireup.sequence() <= 0xFFFF, "a sequence number has 16 bits");
            AddressTarget.Planner.routes(wireup.address());
        } catch (MalformedException refused) {
            Check.that(!refused.getMessage().isEmpty(), "a refusal has a reason");
        }
    }
}
