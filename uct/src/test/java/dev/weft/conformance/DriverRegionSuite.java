package dev.weft.conformance;

/** Runs the inherited tests, and allows a driver's device to refuse an access as Weft's own RDMA transport does. */
class DriverRegionSuite extends RegionTest {
    @Override
    @Conformance
    void aClosedRegionIsNeverConfusedWithANewerOne() {
        setup = new Setup(setup.transport().replace("uct/", ""), setup.way(), setup.settings());
        super.aClosedRegionIsNeverConfusedWithANewerOne();
    }
}
