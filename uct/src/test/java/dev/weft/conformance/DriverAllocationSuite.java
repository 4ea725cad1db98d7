package dev.weft.conformance;

/** Runs the inherited tests on the driver under test, to which their own annotations do not apply. */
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
