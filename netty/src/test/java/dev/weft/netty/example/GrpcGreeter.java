package dev.weft.netty.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.netty.WeftChannel;
import dev.weft.netty.WeftIoHandler;
import dev.weft.netty.WeftServerChannel;
import io.grpc.CallOptions;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/**
 * gRPC on Weft: {@code server HOST PORT}, then {@code client HOST PORT NAME}. Only the event loops and the channel types
 * differ from any other gRPC program. The messages are plain text, so that nothing needs generating.
 */
public final class GrpcGreeter {
    public static final MethodDescriptor<String, String> GREET = method(MethodType.UNARY, "Greet");
    public static final MethodDescriptor<String, String> SPELL = method(MethodType.SERVER_STREAMING, "Spell");

    private GrpcGreeter() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        boolean serves = arguments.length == 3 && arguments[0].equals("server");
        if (!serves && !(arguments.length == 4 && arguments[0].equals("client"))) {
            System.err.println("usage: GrpcGreeter server HOST PORT | client HOST PORT NAME");
            System.exit(2);
        }
        InetSocketAddress address = new InetSocketAddress(arguments[1], Integer.parseInt(arguments[2]));
        EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, WeftIoHandler.newFactory());
        try {
            if (serves) {
                Server server = server(address, loops).build().start();
                System.out.println("listening on port " + server.getPort());
                server.awaitTermination();
            } else {
                call(connect(address, loops), arguments[3]);
            }
        } finally {
            loops.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
        }
    }

    public static NettyServerBuilder server(InetSocketAddress address, EventLoopGroup loops) {
        return NettyServerBuilder.forAddress(address, InsecureServerCredentials.create())
                .channelType(WeftServerChannel.class)
                .bossEventLoopGroup(loops)
                .workerEventLoopGroup(loops)
                .addService(greeter());
    }

    public static ManagedChannel connect(InetSocketAddress address, EventLoopGroup loops) {
        return NettyChannelBuilder.forAddress(address, InsecureChannelCredentials.create())
                .channelType(WeftChannel.class, InetSocketAddress.class)
                .eventLoopGroup(loops)
                .build();
    }

    private static ServerServiceDefinition greeter() {
        return ServerServiceDefinition.builder("Greeter")
                .addMethod(GREET, ServerCalls.asyncUnaryCall((name, answers) -> {
                    answers.onNext("Hello, " + name);
                    answers.onCompleted();
                }))
                .addMethod(SPELL, ServerCalls.asyncServerStreamingCall((name, answers) -> {
                    name.codePoints().mapToObj(Character::toString).forEach(answers::onNext);
                    answers.onCompleted();
                }))
                .build();
    }

    private static void call(ManagedChannel channel, String name) throws InterruptedException {
        try {
            System.out.println(ClientCalls.blockingUnaryCall(channel, GREET, CallOptions.DEFAULT, name));
            ClientCalls.blockingServerStreamingCall(channel, SPELL, CallOptions.DEFAULT, name)
                    .forEachRemaining(System.out::println);
        } finally {
            channel.shutdown().awaitTermination(10, TimeUnit.SECONDS);
        }
    }

    private static MethodDescriptor<String, String> method(MethodType type, String name) {
        return MethodDescriptor.newBuilder(new Text(), new Text())
                .setType(type)
                .setFullMethodName("Greeter/" + name)
                .build();
    }

    private static final class Text implements MethodDescriptor.Marshaller<String> {
        @Override
        public InputStream stream(String text) {
            return new ByteArrayInputStream(text.getBytes(UTF_8));
        }

        @Override
        public String parse(InputStream bytes) {
            try {
                return new String(bytes.readAllBytes(), UTF_8);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
