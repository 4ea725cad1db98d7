package dev.weft.netty;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.ReferenceCountedOpenSslContext;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.socket.AbstractSocketReuseFdTest;
import io.netty.testsuite.transport.socket.SocketEchoTest;
import io.netty.testsuite.transport.socket.SocketFileRegionTest;
import io.netty.testsuite.transport.socket.SocketFixedLengthEchoTest;
import io.netty.testsuite.transport.socket.SocketGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketObjectEchoTest;
import io.netty.testsuite.transport.socket.SocketSpdyEchoTest;
import io.netty.testsuite.transport.socket.SocketSslEchoTest;
import io.netty.testsuite.transport.socket.SocketSslGreetingTest;
import io.netty.testsuite.transport.socket.SocketSslSessionReuseTest;
import io.netty.testsuite.transport.socket.SocketStartTlsTest;
import io.netty.testsuite.transport.socket.SocketStringEchoTest;
import io.netty.testsuite.transport.socket.TrafficShapingHandlerTest;
import java.net.SocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/** Netty's own tests that move data in bulk, each over the mailbox and TCP, and with a plain client. */
@Tag("extended")
@ExtendWith(LeakCheck.class)
class NettyDataSuiteTest {
    /** The suites would repeat each case for every pair of engines, which says nothing more about the transport. */
    private static Collection<Object[]> onJdkEngines(Collection<Object[]> cases) {
        return cases.stream()
                .filter(arguments -> Stream.of(arguments).noneMatch(ReferenceCountedOpenSslContext.class::isInstance))
                .toList();
    }

    @Nested
    class Echo extends SocketEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class FileRegion extends SocketFileRegionTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class FixedLengthEcho extends SocketFixedLengthEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class GatheringWrite extends SocketGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class ObjectEcho extends SocketObjectEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class SpdyEcho extends SocketSpdyEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class StringEcho extends SocketStringEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class ReuseFd extends AbstractSocketReuseFdTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return TestTransport.ANY_PORT;
        }
    }

    @Nested
    class SslEcho extends SocketSslEchoTest {
        public static Collection<Object[]> data() throws Exception {
            return onJdkEngines(SocketSslEchoTest.data());
        }

        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }

        @Override
        protected List<ByteBufAllocator> newAllocators() {
            return List.of(ByteBufAllocator.DEFAULT);
        }
    }

    @Nested
    class SslGreeting extends SocketSslGreetingTest {
        public static Collection<Object[]> data() throws Exception {
            return onJdkEngines(SocketSslGreetingTest.data());
        }

        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class SslSessionReuse extends SocketSslSessionReuseTest {
        /** Hides the suite's own list, which has OpenSSL's engine too. */
        public static Collection<Object[]> jdkAndOpenSSL() throws Exception {
            return jdkOnly();
        }

        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class StartTls extends SocketStartTlsTest {
        public static Collection<Object[]> data() throws Exception {
            return onJdkEngines(SocketStartTlsTest.data());
        }

        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }
    }

    @Nested
    class TrafficShaping extends TrafficShapingHandlerTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return TestTransport.bulkPairs();
        }

        @Override
        protected List<ByteBufAllocator> newAllocators() {
            return List.of(ByteBufAllocator.DEFAULT);
        }
    }
}
