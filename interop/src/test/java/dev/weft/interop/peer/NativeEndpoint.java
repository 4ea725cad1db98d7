package dev.weft.interop.peer;

import dev.weft.ActiveOptions;
import dev.weft.Status;
import java.util.HexFormat;

/** One of a {@link NativePeer}'s endpoints. */
public record NativeEndpoint(NativePeer peer, long number) {
    public Answer send(Payload payload, long tag) {
        return send(payload, tag, false);
    }

    public Answer send(Payload payload, long tag, boolean gathered) {
        return peer.start("send", number, tag, payload.length(), payload.seed(), gathered);
    }

    public Answer sendSync(Payload payload, long tag) {
        return peer.start("send-sync", number, tag, payload.length(), payload.seed(), false);
    }

    public Answer sendActive(int id, int headerLength, Payload data, ActiveOptions options) {
        String protocol = options.isEager() ? "eager" : options.isRendezvous() ? "rendezvous" : "auto";
        return peer.start(
                "send-active",
                number,
                id,
                headerLength,
                options.hasReply(),
                protocol,
                data.length(),
                data.seed(),
                false);
    }

    public Answer sendStream(Payload payload) {
        return peer.start("stream-send", number, payload.length(), payload.seed(), false);
    }

    public Answer receiveStream(Payload payload) {
        return peer.start("stream-receive", number, payload.length(), payload.seed());
    }

    /** Unpacks the key for the peer's later puts, gets and atomics. */
    public void unpack(byte[] key) {
        // Native 1.22 aborts on a key that was unpacked before a listener's connection was complete.
        flush().assertOk();
        peer.start("unpack", number, HexFormat.of().formatHex(key)).assertOk();
    }

    public Answer flush() {
        return peer.start("flush", number);
    }

    public Answer close() {
        return peer.start("close", number, false);
    }

    public Answer abort() {
        return peer.start("close", number, true);
    }

    /** Returns what the error handler has been told so far, or OK. */
    public Status health() {
        return peer.start("health", number).status();
    }

    /** Waits for the error handler, and returns what it was told. */
    public Status awaitFailure() {
        return peer.start("failure", number).status();
    }
}
