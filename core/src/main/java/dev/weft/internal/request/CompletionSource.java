package dev.weft.internal.request;

import dev.weft.Endpoint;
import org.jspecify.annotations.Nullable;

/** The peer with which an operation took place. */
public interface CompletionSource {
    /** Returns its endpoint, or null for a native peer that has not said who it is. */
    @Nullable
    Endpoint knownEndpoint();

    /** Says that the user has read the completion of one of this peer's puts, so that it is no longer held. */
    void onRemoteCompletionRead();

    /** Names the peer in messages. */
    String peerName();
}
