package dev.weft.internal.transport;

import dev.weft.internal.transport.tcp.TcpStack;
import dev.weft.testing.memory.Conditions;
import dev.weft.testing.memory.World;

class MemoryLaneTest extends RemoteLaneConformance {
    private final World world = World.real(1, Conditions.FRAGMENTING);

    @Override
    protected Fabric.Factory newFactory() {
        return world.newNode();
    }

    @Override
    protected String transportName() {
        return TcpStack.NAME;
    }
}
