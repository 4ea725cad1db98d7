package dev.weft.internal.session;

import dev.weft.Endpoint;
import dev.weft.WeftException;
import dev.weft.internal.io.EventLoop;
import dev.weft.internal.transport.LaneEvents;
import dev.weft.internal.transport.ReceiveTarget;
import dev.weft.internal.wire.MalformedException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the link layer needs from the worker above it. */
public interface Owner {
    /**
     * Hands a frame to its protocol.
     *
     * @return as {@link LaneEvents#onFrame}
     * @throws MalformedException or {@link WeftException} to fail the link
     */
    int onFrame(Inlet inlet, int frameId, long body, int length);

    EagerSink eagerSink();

    /** As {@link LaneEvents#receiveTarget}, and throws as {@link #onFrame} does. */
    @Nullable
    ReceiveTarget receiveTarget(Inlet inlet, int frameId, long header, int length);

    /** Lets the protocols drop what they hold for a link that has ended. */
    void onEnded(Link link);

    /** Says that a peer is {@linkplain Grants#isHeldBack() held back} from now on, or no longer. */
    void onHeldBackChanged(Link link);

    /** Tells whether a tagged receive, or a probe, waits for something from any peer. */
    boolean awaitsMessage();

    /** Tells whether an operation waits for a native peer's wire-up, which may come on any anonymous lane. */
    boolean awaitsIntroduction();

    /** Cancels a link's stream receives and drops its bytes. A closed worker has freed them already. */
    void abandonStream(Link link);

    Endpoint newEndpoint(Link link);

    void cancel(Operation operation);

    EventLoop loop();

    /** Tells whether the next progress call can wait a little longer. */
    boolean progressCanWait();

    void progressUnlessInCallback();

    /** Makes progress until the condition holds, the time is up or, if asked, the worker is woken. */
    boolean await(BooleanSupplier condition, Duration timeout, boolean untilWoken);
}
