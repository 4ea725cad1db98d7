package dev.weft.internal.transport.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Status;
import dev.weft.internal.transport.ControlConnection;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Records what a control connection reports. */
final class ControlProbe implements ControlConnection.Events {
    final ControlConnection connection;

    /** Each as {@code status:hexadecimal data}. */
    final List<String> messages = new ArrayList<>();

    boolean connected;
    Status end;

    ControlProbe(ControlConnection connection) {
        this.connection = connection;
        connection.bind(this);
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
