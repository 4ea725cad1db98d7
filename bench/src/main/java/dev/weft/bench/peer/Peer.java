package dev.weft.bench.peer;

import java.util.concurrent.ExecutionException;

/** What a client and a server have in common. Each does its work on one pinned thread. */
interface Peer {
    /** Returns one word, for the other end's {@link #connect}. */
    String address() throws InterruptedException, ExecutionException;

    void connect(String peerAddress) throws InterruptedException, ExecutionException;
}
