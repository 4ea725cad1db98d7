package dev.weft.bench.peer;

/** One end of a library that is driven by polling, before it is connected. */
interface Connector {
    String address();

    Messenger connect(String peerAddress);

    /** Serves the crowd, which connects before the client does. */
    default void progress() {}

    default Crowd crowd() {
        throw new UnsupportedOperationException("this library has no fairness cases");
    }
}
