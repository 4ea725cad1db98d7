package dev.weft.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.testsuite.transport.TestsuitePermutation;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.testsuite.transport.socket.CompositeBufferGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketAddressesTest;
import io.netty.testsuite.transport.socket.SocketAutoReadTest;
import io.netty.testsuite.transport.socket.SocketBufReleaseTest;
import io.netty.testsuite.transport.socket.SocketCancelWriteTest;
import io.netty.testsuite.transport.socket.SocketChannelEOFTest;
import io.netty.testsuite.transport.socket.SocketChannelNotYetConnectedTest;
import io.netty.testsuite.transport.socket.SocketCloseForciblyTest;
import io.netty.testsuite.transport.socket.SocketConditionalWritabilityTest;
import io.netty.testsuite.transport.socket.SocketConnectTest;
import io.netty.testsuite.transport.socket.SocketDataReadInitialStateTest;
import io.netty.testsuite.transport.socket.SocketExceptionHandlingTest;
import io.netty.testsuite.transport.socket.SocketHalfClosedTest;
import io.netty.testsuite.transport.socket.SocketMultipleConnectTest;
import io.netty.testsuite.transport.socket.SocketReadPendingTest;
import io.netty.testsuite.transport.socket.SocketRstTest;
import io.netty.testsuite.transport.socket.SocketShutdownOutputByPeerTest;
import io.netty.testsuite.transport.socket.SocketShutdownOutputBySelfTest;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtendWith;

/** Netty's own tests of a socket channel's behaviour, each over the mailbox and TCP and with NIO at either end, with every allocator. */
@ExtendWith(LeakCheck.class)
class NettySuiteTest {
    /** Some of the tests allow three seconds, which must not include loading Netty and Weft on a busy machine. */
    @BeforeAll
    static void loadClasses() throws Exception {
        for (TestTransport transport : TestTransport.values()) {
            for (ByteBufAllocator allocator : TestsuitePermutation.allocator()) {
                try (ChannelPair pair = ChannelPair.on(transport)) {
                    pair.client()
                            .channel()
                            .writeAndFlush(allocator.buffer().writeByte(1))
                            .sync();
                    pair.server().await(1);
                }
            }
        }
    }

    @Nested
    class NotYetConnected extends SocketChannelNotYetConnectedTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(TestTransport.TCP::plainClient);
        }

        @Override
        protected List<ByteBufAllocator> newAllocators() {
            return List.of(ByteBufAllocator.DEFAULT);
        }
    }

    @Nested
    class Addresses extends SocketAddressesTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }

        @Override
        protected void assertAddress(SocketAddress address) {
            assertThat(address).isInstanceOfSatisfying(InetSocketAddress.class, internet -> {
                assertThat(internet.getAddress().isLoopbackAddress()).isTrue();
                assertThat(internet.getPort()).isPositive();
            });
        }
    }

    @Nested
    class AutoRead extends SocketAutoReadTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    class BufRelease extends SocketBufReleaseTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    class CancelWrite extends SocketCancelWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    class CloseForcibly extends SocketCloseForciblyTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    @Tag("extended")
    class ConditionalWritability extends SocketConditionalWritabilityTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    class Connect extends SocketConnectTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }

        /** Weft has no such option; what is written before the connect must arrive all the same. */
        @Override
        protected void enableTcpFastOpen(ServerBootstrap server, Bootstrap client) {}
    }

    @Nested
    class DataReadInitialState extends SocketDataReadInitialStateTest {
        private boolean plainOnly;

        /** It expects a connect to succeed before the server accepts, as only a plain one does. */
        @Test
        @Override
        @SuppressWarnings("JUnitMethodInvoked")
        public void testAutoReadOffNoDataReadUntilReadCalled(TestInfo test) throws Throwable {
            plainOnly = true;
            super.testAutoReadOffNoDataReadUntilReadCalled(test);
        }

        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return plainOnly ? TestTransport.plainPairs() : TestTransport.pairs();
        }
    }

    @Nested
    @Tag("extended")
    class ExceptionHandling extends SocketExceptionHandlingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    @Tag("extended")
    class HalfClosed extends SocketHalfClosedTest {
        private Supplier<List<BootstrapComboFactory<ServerBootstrap, Bootstrap>>> pairs = TestTransport::pairs;

        /** It blocks an event loop, and expects the kernel to carry on, as it does only for a plain socket. */
        @Test
        @Override
        @SuppressWarnings("JUnitMethodInvoked")
        public void testAutoCloseFalseDoesShutdownOutput(TestInfo test) throws Throwable {
            pairs = TestTransport::plainPairs;
            super.testAutoCloseFalseDoesShutdownOutput(test);
        }

        /** It leaves out NIO's clients, which see the end of input only by reading. So does a plain one of Weft's. */
        @Test
        @Override
        @SuppressWarnings("JUnitMethodInvoked")
        public void testAllDataReadEventTriggeredAfterHalfClosure(TestInfo test) throws Throwable {
            pairs = TestTransport::weftPairs;
            super.testAllDataReadEventTriggeredAfterHalfClosure(test);
        }

        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return pairs.get();
        }
    }

    @Nested
    class MultipleConnect extends SocketMultipleConnectTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    @Tag("extended")
    class ReadPending extends SocketReadPendingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    class Rst extends SocketRstTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    class CompositeGatheringWrite extends CompositeBufferGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.pairs();
        }
    }

    @Nested
    class ShutdownOutputBySelf extends SocketShutdownOutputBySelfTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(TestTransport.TCP::plainClient);
        }
    }

    @Nested
    class ShutdownOutputByPeer extends SocketShutdownOutputByPeerTest {
        @Override
        protected List<BootstrapFactory<ServerBootstrap>> newFactories() {
            return List.of(TestTransport.TCP::server);
        }
    }

    @Nested
    class EndOfFile extends SocketChannelEOFTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return List.of(TestTransport.TCP::plainClient);
        }
    }
}
