package dev.weft.interop.peer;

import dev.weft.Worker;
import dev.weft.WorkerAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** A native UCX worker in another process. The C sources say what each command answers. */
public final class NativePeer extends PeerProcess {
    /** The peer's own memory. */
    public record Memory(long address, String key) {
        public byte[] keyBytes() {
            return HexFormat.of().parseHex(key);
        }
    }

    private NativePeer(Release release, List<String> launcher, Map<String, String> settings, Worker worker) {
        super(release, launcher, settings, worker);
    }

    /** Starts a peer as {@link PeerProcess} says, and waits until it is ready. */
    public static NativePeer launch(
            Release release, List<String> launcher, Map<String, String> settings, Worker worker) {
        NativePeer peer = new NativePeer(release, launcher, settings, worker);
        try {
            release.requireVersion(peer.start("version").text(0));
            return peer;
        } catch (RuntimeException | AssertionError failure) {
            failure.addSuppressed(new IllegalStateException("the peer's log: " + peer.log()));
            peer.close();
            throw failure;
        }
    }

    /** Waits until every earlier command has been started. */
    public void awaitStarted() {
        start("version").assertOk();
    }

    public WorkerAddress address() {
        return WorkerAddress.of(HexFormat.of().parseHex(start("address").text(0)));
    }

    public InetSocketAddress listen(InetAddress host) {
        return new InetSocketAddress(
                host, (int) start("listen", host.getHostAddress(), 0).number(0));
    }

    public NativeEndpoint accept(boolean peerMode) {
        return endpoint(start("accept", peerMode).number(0));
    }

    public NativeEndpoint connect(InetSocketAddress listener, boolean peerMode) {
        return endpoint(start("connect-socket", listener.getAddress().getHostAddress(), listener.getPort(), peerMode)
                .awaitWithoutProgress()
                .number(0));
    }

    public NativeEndpoint connect(WorkerAddress worker, boolean peerMode) {
        return endpoint(
                start("connect", worker, peerMode).awaitWithoutProgress().number(0));
    }

    public NativeEndpoint endpoint(long number) {
        return new NativeEndpoint(this, number);
    }

    public Answer receive(Payload payload, long tag) {
        return receive(payload, tag, Worker.MASK_EXACT, false);
    }

    public Answer receive(Payload payload, long tag, long mask, boolean scattered) {
        return start("receive", tag, mask, payload.length(), payload.seed(), scattered);
    }

    /** Waits until a message with this tag is there to receive, and returns its length. */
    public long awaitMessage(long tag) {
        return start("probe", tag).number(0);
    }

    /** Says what to do with the next active message: {@code receive}, {@code drop} or {@code refuse}. */
    public Answer expectActive(int id, String reaction, Payload payload) {
        Answer answer = start("expect-active", id, reaction, payload.seed());
        awaitStarted();
        return answer;
    }

    /** Maps memory with these contents. */
    public Memory map(Payload contents) {
        Answer answer = start("map", contents.length(), contents.seed());
        return new Memory(answer.number(0), answer.text(1));
    }

    /** Asserts what the memory that was mapped last holds at an offset. */
    public void assertHolds(long offset, Payload payload) {
        start("check", offset, payload.length(), payload.seed()).assertGot(payload);
    }

    /** Writes through the key that was {@linkplain NativeEndpoint#unpack unpacked} last. */
    public Answer put(long address, Payload payload) {
        return start("put", address, payload.length(), payload.seed());
    }

    /** Reads through the key that was unpacked last. */
    public Answer get(long address, Payload payload) {
        return start("get", address, payload.length(), payload.seed());
    }
}
