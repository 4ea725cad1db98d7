package dev.weft.cli.check;

import dev.weft.Config;
import dev.weft.Context;
import dev.weft.Endpoint;
import dev.weft.RemoteRegion;
import dev.weft.WorkerAddress;
import dev.weft.cli.Failure;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One end of everything that is tried on one route, in a context of its own. It stops at the first step that fails. */
final class Trial {
    static final String CONNECT = "connect";
    static final String CONNECT_BACK = "connect back";

    private final Route route;
    private final Steps steps;
    private final Duration connectTimeout;

    private @Nullable Context context;
    private @Nullable Buffers buffers;
    private @Nullable Endpoint endpoint;
    private @Nullable RemoteRegion remote;
    private List<String> lanes = List.of();
    private Map<String, String> rejectedLanes = Map.of();

    /** It has either figures or a failure. */
    record Result(
            Route route,
            List<String> lanes,
            Map<String, String> rejectedLanes,
            List<String> warnings,
            Measurements.@Nullable Figures figures,
            @Nullable StepException failure) {
        /** Tells whether it failed only because one end could not reach the other. */
        boolean foundNoPath() {
            return failure != null
                    && List.of(CONNECT, CONNECT_BACK).contains(failure.step)
                    && Remedies.meansNoPath(String.valueOf(failure.getMessage()));
        }

        /** Tells whether workers did the remote accesses that an RDMA device should have done, which leaves it unchecked. */
        boolean bypassedDevice() {
            return Port.isRdma(route.transport())
                    && warnings.stream().anyMatch(warning -> warning.contains("workers will serve"));
        }
    }

    Trial(Route route, Steps steps, Duration connectTimeout) {
        this.route = route;
        this.steps = steps;
        this.connectTimeout = connectTimeout;
    }

    Result run(Config config, Bytes bytes, long seed) {
        try (steps) {
            Measurements.Figures figures = runSteps(config, bytes, seed);
            return new Result(route, lanes, rejectedLanes, steps.warnings(), figures, null);
        } catch (StepException e) {
            return new Result(route, lanes, rejectedLanes, steps.warnings(), null, e);
        } finally {
            if (context != null) {
                context.close();
            }
        }
    }

    private Measurements.Figures runSteps(Config config, Bytes bytes, long seed) {
        steps.run("open", () -> {
            // A resumed connection would hide the faults that this is looking for.
            context = Context.open(route.limit(config)
                    .with("WEFT_CONNECT_TIMEOUT", connectTimeout.toMillis() + "ms")
                    .with("WEFT_RESUME_TIMEOUT", "0"));
        });
        // A firewall may pass only one direction. Each gets new workers, so that it cannot use the other's connection.
        connect(CONNECT, newWorkers(), steps.leads);
        String address = newWorkers();
        connect(CONNECT_BACK, address, !steps.leads);
        connect(CONNECT_BACK, address, steps.leads);

        String key = steps.exchange("allocate", () -> {
                    buffers = new Buffers(Objects.requireNonNull(context), steps, bytes, seed);
                    return Message.of(HexFormat.of().formatHex(buffers.window.key()));
                })
                .text();
        steps.run("allocate", () -> {
            remote = endpoint().remoteRegion(HexFormat.of().parseHex(key));
        });
        Buffers memory = Objects.requireNonNull(buffers);
        Transfers transfers = new Transfers(steps, memory, endpoint());
        transfers.checkAll();
        new RemoteAccesses(steps, memory, endpoint(), Objects.requireNonNull(remote)).checkAll();
        transfers.checkAbort();

        connect("new connection", address, steps.leads);
        connect("new connection", address, !steps.leads);
        new Transfers(steps, memory, endpoint()).checkAfterAbort();
        return new Measurements(steps, memory, endpoint()).measure();
    }

    /** Returns the address of the other end's new worker. */
    private String newWorkers() {
        return steps.exchange("listen", () -> {
                    steps.replaceWorker(Objects.requireNonNull(context).newWorker());
                    return Message.of(
                            HexFormat.of().formatHex(steps.worker().address().toBytes()));
                })
                .text();
    }

    /** One end connects. When the other does so later, it gets its own end of the same connection. */
    private void connect(String step, String address, boolean thisEnd) {
        steps.run(step, connectTimeout, () -> {
            if (!thisEnd) {
                return;
            }
            endpoint = steps.worker().connect(WorkerAddress.of(HexFormat.of().parseHex(address)));
            steps.await(endpoint().flush());
            if (step.equals(CONNECT)) {
                lanes = endpoint().lanes();
                rejectedLanes = endpoint().rejectedLanes();
            }
            if (!route.equals(Route.DEFAULT) && !endpoint().lanes().stream().allMatch(route.transport()::equals)) {
                throw new Failure("the endpoint uses " + endpoint().lanes() + " instead: "
                        + endpoint().rejectedLanes());
            }
        });
    }

    private Endpoint endpoint() {
        return Objects.requireNonNull(endpoint);
    }
}
