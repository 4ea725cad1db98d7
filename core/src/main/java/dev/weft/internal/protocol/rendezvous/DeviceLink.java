package dev.weft.internal.protocol.rendezvous;

import dev.weft.internal.memory.Payload;
import dev.weft.internal.memory.Registration;
import dev.weft.internal.session.Flow;
import dev.weft.internal.session.Link;
import dev.weft.internal.session.Operation;
import dev.weft.internal.session.Stage;
import dev.weft.internal.transport.RemoteMemory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A link whose lane reaches the peer's memory by itself: what rendezvous and gets share on it. */
public final class DeviceLink {
    /** Up to here a copy costs less than looking for a registration and waiting for the device. */
    private static final int LONGEST_COPY = 1024;

    /** What follows when the device has finished an access. An operation keeps it as its {@code subject}. */
    public interface Step {
        void onAccessed(Link link, Operation operation, long data, int length);
    }

    public final RemoteMemory memory;
    private final Link link;

    private DeviceLink(Link link, RemoteMemory memory) {
        this.link = link;
        this.memory = memory;
    }

    /** Returns null unless the link is connected by such a lane. */
    public static @Nullable DeviceLink of(Link link) {
        if (link.device == null && link.isConnected()) {
            RemoteMemory memory = link.outlet.lane().remoteMemory();
            if (memory != null) {
                DeviceLink device = new DeviceLink(link, memory);

                link.device = device;
            }
        }
        return (DeviceLink) link.device;
    }

    /** Returns the real address of a position that {@link #registrationAt} has just found registered. */
    public static long addressAt(Payload payload, long position) {
        return payload.runSegment().address() + payload.runOffset(position);
    }

    /** Returns the registration that holds all of these bytes, or null if they are to be copied. */
    public @Nullable Registration registrationAt(Payload payload, long position, long length) {
        return length > LONGEST_COPY && payload.nativeRun(position) >= length
                ? memory.domain().find(addressAt(payload, position), length)
                : null;
    }

    /**
     * Asks for the next piece of the {@code expected} bytes at an operation's {@code remoteAddress}, and counts them in
     * its {@code sequence}. {@link Flow#DONE} means that all have been asked for, and the caller must park it.
     */
    public Flow read(Operation fetch, long key) {
        long asked = fetch.sequence;
        long remote = fetch.remoteAddress + asked;
        int length = (int) Math.min(fetch.expected - asked, memory.directLimit());
        Registration target = registrationAt(fetch.payload, asked, length);
        boolean reserved;
        if (target != null && target.isWritable()) {
            reserved = memory.reserveRead(key, remote, length, target, addressAt(fetch.payload, asked), token(fetch));
        } else {
            length = Math.min(length, memory.stagingLimit());
            reserved = memory.reserveRead(key, remote, length, token(fetch));
        }
        if (!reserved) {
            return stall();
        }
        link.outlet.commitReply();
        fetch.stage = Stage.RUNNING;
        fetch.sequence += length;
        return fetch.sequence < fetch.expected ? Flow.MORE : Flow.DONE;
    }

    /** Counts an access that found no room. */
    public Flow stall() {
        link.traffic.laneStalls++;
        return Flow.BLOCKED;
    }

    public RemoteMemory.Callback token(Operation operation) {
        return (data, length) ->
                ((Step) Objects.requireNonNull(operation.subject)).onAccessed(link, operation, data, length);
    }
}
