package dev.weft.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.transport.ControlConnection;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Records what a call reports. */
final class CallProbe implements ControlConnection.Events {
    final ControlConnection call;

    /** Each as {@code status:hexadecimal data}. */
    final List<String> messages = new ArrayList<>();

    boolean connected;
    Status end;

    CallProbe(ControlConnection call) {
        this.call = call;
        call.bind(this);
    }

    @Override
    public void onConnected() {
        connected = true;
    }

    @Override
    public void onMessage(int status, byte[] data) {
        messages.add(status + ":" + HexFormat.of().formatHex(data));
    }

    @Override
    public void onClosed(Status reason) {
        assertThat(end).as("an earlier end").isNull();
        end = reason;
    }
}
