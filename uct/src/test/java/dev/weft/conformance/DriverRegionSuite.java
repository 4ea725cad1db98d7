package dev.weft.conformance;

/** The suite as it is, but that a driver's device may refuse an access in the way that Weft's own RDMA does. */
class DriverRegionSuite extends RegionTest {
    @Override
    @Conformance
    void aClosedRegionIsNeverConfusedWithANewerOne() {
        setup = new Setup(setup.transport().replace("uct/", ""), setup.way(), setup.settings());
        super.aClosedRegionIsNeverConfusedWithANewerOne();
    }
}
