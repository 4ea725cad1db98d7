package dev.weft.internal.transport;

import dev.weft.internal.io.EventLoop;
import dev.weft.internal.security.Credentials;
import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A reliable, ordered, two-way pipe of frames to one peer. A frame is an id and a body. Ids from 1 to 31 are UCP's and
 * those from 64 to 127 are Weft's; a transport may use the others for itself.
 *
 * <p>A lane reports events only from inside {@link Transport#progress()}, {@link Transport#drain()} or {@link
 * EventLoop#poll()}, never from a method of this class, and any method may be called from inside an event. No method
 * throws because the peer is gone: a broken lane has no room until it reports {@link LaneEvents#onClosed}.
 *
 * <p>The last four methods return optional capabilities, which make some operations faster and change no result.
 */
public abstract class Lane {
    /** The least frame limit between Weft peers. It holds the longest active message header and the fields around it. */
    public static final int SMALLEST_FRAME_LIMIT = 8192;

    /** Returns the transport's name. */
    public abstract String name();

    /** Sets who gets the events. It is called before the transport's next progress, and may be called again. */
    public abstract void bind(LaneEvents events);

    /**
     * Says that the peer is Weft, which takes longer frames than native UCX does.
     *
     * @param peerFrameLimit the longest body that the peer takes, except for one that it reads into a {@link
     *     ReceiveTarget}, which may have any length
     * @param promptAcks whether the peer can be asked to acknowledge TCP segments without the usual delay
     */
    public void configureForWeftPeer(int peerFrameLimit, boolean promptAcks) {}

    /** Returns the longest body that may be sent. */
    public abstract int frameLimit();

    /** Returns the body length in which long messages move fastest: at least 64, at most {@link #frameLimit()}. */
    public int fragmentLength() {
        return frameLimit();
    }

    /** Returns the message length from which a rendezvous is better than an eager send. */
    public abstract long rendezvousThreshold();

    /** Tells whether it only receives, and from any number of native peers that it cannot tell apart. */
    public boolean isMultiplexed() {
        return false;
    }

    /** Tells whether it runs inside TLS, so that it is connected only once its peer has authenticated. */
    public boolean isEncrypted() {
        return false;
    }

    /** Returns what the peer of an encrypted lane has proved, once that is connected. */
    public @Nullable Credentials credentials() {
        return null;
    }

    /** Returns the IP address of its peer, if it is a socket. */
    public @Nullable InetAddress peerHost() {
        return null;
    }

    /** Tells whether it is a socket to another host, to which there may be further links. */
    public boolean leavesHost() {
        return false;
    }

    /** Returns how many bytes have left this process that the peer's host has yet to take, or 0 if it cannot tell. */
    public int undeliveredBytes() {
        return 0;
    }

    /** Returns the transport's name of each lane that it consists of. */
    public List<String> memberNames() {
        return List.of(name());
    }

    /** Adds its own counts to an endpoint's statistics. */
    public void describe(Map<String, Long> statistics) {}

    /** Tells whether the kernel vouches that its peer is a process of this user on this host. */
    public boolean isLocal() {
        return false;
    }

    /**
     * Reserves room for the next frame. A reservation that is not committed is forgotten.
     *
     * @return the address at which to write the body; or 0 if there is no room, and then {@link LaneEvents#onWritable}
     *     follows when there may be
     */
    public abstract long reserve(int frameId, int length);

    /**
     * Sends the reserved frame.
     *
     * @return true if it has left this process; false if the lane holds it until {@link #released()} reaches the present
     *     {@link #position()}, which {@link LaneEvents#onWritable} announces
     */
    public abstract boolean commit();

    /**
     * Sends the reserved frame, but lets it wait until the next progress or sleep so that it can share a packet. It
     * leaves before any later frame, and before any later {@linkplain #confirm() confirmation}. A lane that allows direct
     * access to memory must not delay it, because a fence may be waiting for it.
     */
    public void commitDeferred() {
        commit();
    }

    /**
     * Sends a frame of the greatest length that the peer's transport discards, so that a link can be timed without risking any data.
     *
     * @return false if there is no room, or the transport has no such frame
     */
    public boolean sendFiller() {
        return false;
    }

    /** Returns a number that grows with each committed frame. A lane that never holds a frame can leave it at 0. */
    public long position() {
        return 0;
    }

    /** Returns the position up to which frames have left this process. */
    public long released() {
        return 0;
    }

    /** Returns the position up to which frames will reach the peer even if this process dies. */
    public long confirmed() {
        return 0;
    }

    /**
     * Makes {@link #confirmed()} reach the present position, which {@link LaneEvents#onWritable} announces. It needs no
     * room, and later frames do not delay it.
     */
    public void confirm() {}

    /** Delivers frames again, starting with the one that was {@linkplain LaneEvents#REFUSED refused}. */
    public abstract void resume();

    /**
     * Closes at once, and reports nothing more. Released frames still reach a peer that keeps reading, and no user's
     * segment is touched again. A frame that is being delivered stays readable until that call returns. Closing twice is
     * harmless.
     */
    public abstract void close();

    /** Returns the way to send a payload without copying it, if there is one. */
    public @Nullable ZeroCopy zeroCopy() {
        return null;
    }

    /** Returns the way to read the next frame outside a progress call, if that needs no system call. */
    public @Nullable FramePeeker peeker() {
        return null;
    }

    /** Returns the way to map the peer's regions, if it is on this host. It is fixed once the lane is connected. */
    public @Nullable SharedMemory sharedMemory() {
        return null;
    }

    /** Returns the way to reach the peer's regions by RDMA, if there is one. It is fixed once the lane is connected. */
    public @Nullable RemoteMemory remoteMemory() {
        return null;
    }
}
