package dev.weft.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.netty.example.GrpcGreeter;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource
@ExtendWith(LeakCheck.class)
class GrpcTest {
    private static final MethodDescriptor<String, String> ECHO = GrpcGreeter.GREET.toBuilder()
            .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
            .setFullMethodName("Echo/Echo")
            .build();

    private final TestTransport transport;
    private Server server;
    private ManagedChannel channel;

    GrpcTest(TestTransport transport) {
        this.transport = transport;
    }

    @BeforeEach
    void connect() throws Exception {
        server = GrpcGreeter.server(TestTransport.ANY_PORT, transport.children)
                .addService(ServerServiceDefinition.builder("Echo")
                        .addMethod(ECHO, ServerCalls.asyncBidiStreamingCall(answers -> answers))
                        .build())
                .build()
                .start();
        channel = GrpcGreeter.connect(
                (InetSocketAddress) server.getListenSockets().getFirst(), transport.clients);
    }

    @AfterEach
    void disconnect() throws Exception {
        channel.shutdownNow();
        server.shutdownNow().awaitTermination();
    }

    @Test
    void unaryCallsOfEverySize() {
        for (int length = 1; length <= 2 << 20; length *= 8) {
            String name = "n".repeat(length);
            assertThat(ClientCalls.blockingUnaryCall(channel, GrpcGreeter.GREET, CallOptions.DEFAULT, name))
                    .isEqualTo("Hello, " + name);
        }
    }

    @Test
    void aServerStreamArrivesInOrder() {
        String name = "the quick brown fox ".repeat(100);
        StringBuilder letters = new StringBuilder();
        ClientCalls.blockingServerStreamingCall(channel, GrpcGreeter.SPELL, CallOptions.DEFAULT, name)
                .forEachRemaining(letters::append);
        assertThat(letters).hasToString(name);
    }

    @Test
    void aStreamInBothDirectionsOutlastsItsFlowControlWindow() throws Exception {
        var call = ClientCalls.blockingBidiStreamingCall(channel, ECHO, CallOptions.DEFAULT);
        String padding = "p".repeat(20_000);
        for (int index = 0; index < 200; index++) {
            assertThat(call.write(index + padding)).isTrue();
        }
        call.halfClose();
        for (int index = 0; index < 200; index++) {
            assertThat(call.read()).isEqualTo(index + padding);
        }
        assertThat(call.read()).isNull();
    }

    @Test
    void aServerThatStopsFailsTheOpenCall() throws Exception {
        var call = ClientCalls.blockingBidiStreamingCall(channel, ECHO, CallOptions.DEFAULT);
        assertThat(call.write("once")).isTrue();
        assertThat(call.read()).isEqualTo("once");
        server.shutdownNow();
        assertThatThrownBy(call::read).hasMessageMatching("(?s)(UNAVAILABLE|CANCELLED).*");
    }
}
