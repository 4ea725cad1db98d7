package dev.weft.conformance;

/** The suite, without its list of transports. */
class DriverAllocationSuite extends AllocationTest {
    @Override
    @Conformance(by = Setup.Way.ADDRESS)
    void taggedMessages() {
        super.taggedMessages();
    }

    @Override
    @Conformance(by = Setup.Way.ADDRESS, settings = ALWAYS_RENDEZVOUS)
    void rendezvous() {
        super.rendezvous();
    }

    @Override
    @Conformance(by = Setup.Way.ADDRESS)
    void activeMessagesAndStreams() {
        super.activeMessagesAndStreams();
    }

    @Override
    @Conformance(by = Setup.Way.ADDRESS)
    void remoteMemoryAndFlush() {
        super.remoteMemoryAndFlush();
    }

    @Override
    @Conformance(by = Setup.Way.ADDRESS)
    void callbacksQueuesCountersAndWaits() {
        super.callbacksQueuesCountersAndWaits();
    }
}
