package dev.weft.bench.peer;

/** A library that is driven by polling. */
public abstract class PollingLibrary extends Library {
    abstract Connector newConnector(Traffic traffic, boolean isServer);

    @Override
    Client newClient(Traffic traffic, int processor) {
        Connector connector = newConnector(traffic, false);
        return traffic.offeredRate() > 0
                ? new FixedRateClient(connector, traffic, processor)
                : new PollingClient(connector, traffic, processor);
    }

    @Override
    Server newServer(Traffic traffic, int processor) throws Exception {
        return new PollingServer(() -> newConnector(traffic, true), traffic, processor);
    }
}
