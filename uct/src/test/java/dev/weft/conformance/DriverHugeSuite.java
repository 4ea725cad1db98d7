package dev.weft.conformance;

/** Runs the inherited tests on the driver under test, to which their own annotations do not apply. */
class DriverHugeSuite extends HugeTransferTest {
    @Override
    @Conformance(by = Setup.Way.ADDRESS)
    void taggedMessages() {
        super.taggedMessages();
    }

    @Override
    @Conformance(by = Setup.Way.ADDRESS)
    void activeMessages() {
        super.activeMessages();
    }

    @Override
    @Conformance(by = Setup.Way.ADDRESS)
    void streams() {
        super.streams();
    }

    @Override
    @Conformance(by = Setup.Way.ADDRESS)
    void puts() {
        super.puts();
    }

    @Override
    @Conformance(by = Setup.Way.ADDRESS)
    void gets() {
        super.gets();
    }
}
