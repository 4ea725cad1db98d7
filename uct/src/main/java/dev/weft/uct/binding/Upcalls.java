package dev.weft.uct.binding;

import dev.weft.internal.foreign.Downcalls;
import dev.weft.internal.memory.Memory;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * The functions that libuct calls. An exception that left one would end the JVM, so each hands what it catches to the
 * interface, which throws it once libuct has returned. As in {@link Downcalls}, every argument is taken as a word.
 */
@SuppressWarnings({"restricted", "UnusedMethod", "UnusedVariable"}) // The stubs call them, with C's arguments.
final class Upcalls {
    static final Handles<Interface> INTERFACES = new Handles<>();
    static final Handles<Endpoint> ENDPOINTS = new Handles<>();
    static final Handles<DeviceEvents> DEVICES = new Handles<>();

    static final long ON_DEVICE_EVENT = stub("onDeviceEvent", 3);
    static final long ON_MESSAGE = stub("onMessage", 3);
    static final long ON_ERROR = stub("onError", 3);
    static final long ON_EVENT = stub("onEvent", 1);
    static final long ON_PENDING = stub("onPending", 1);
    static final long ON_PURGED = stub("onPurged", 1);
    static final long ON_COMPLETED = stub("onCompleted", 1);
    static final long PACK = stub("pack", 2);

    private Upcalls() {}

    static long messageArgument(int handle, int id) {
        return (long) handle << Integer.SIZE | id;
    }

    private static long onMessage(long argument, long data, long length) {
        Interface target = INTERFACES.get((int) (argument >>> Integer.SIZE));
        if (target != null) {
            try {
                target.onMessage((int) argument, data, (int) length);
            } catch (Throwable failure) {
                target.caught(failure);
            }
        }
        return Layout.OK;
    }

    private static long onError(long argument, long endpoint, long status) {
        Interface target = INTERFACES.get((int) argument);
        if (target != null) {
            try {
                target.endpoints.onError(endpoint, (byte) status);
            } catch (Throwable failure) {
                target.caught(failure);
            }
        }
        return Layout.OK;
    }

    /** This and {@link #onDeviceEvent} are called on a thread of libuct's. */
    private static long onEvent(long argument) {
        Interface target = INTERFACES.get((int) argument);
        if (target != null) {
            try {
                target.onEvent();
            } catch (Throwable failure) {
                target.caught(failure);
            }
        }
        return 0;
    }

    private static long onDeviceEvent(long descriptor, long events, long argument) {
        DeviceEvents target = DEVICES.get((int) argument);
        if (target != null) {
            try {
                target.onReadable();
            } catch (Throwable failure) {
                target.caught(failure);
            }
        }
        return 0;
    }

    private static long onPending(long request) {
        Endpoint target = ENDPOINTS.get(Memory.getInt(request + Layout.PENDING_SIZE));
        if (target != null) {
            try {
                return target.onPending() ? Layout.OK : Layout.NO_RESOURCE;
            } catch (Throwable failure) {
                target.owner.caught(failure);
            }
        }
        return Layout.OK;
    }

    /** A pending request holds no data, so there is nothing to free. The frames that waited fail with their lane. */
    private static long onPurged(long request) {
        return 0;
    }

    private static long onCompleted(long completion) {
        Endpoint target = ENDPOINTS.get(Memory.getInt(completion + Layout.COMPLETION_SIZE));
        if (target != null) {
            try {
                target.onCompleted(completion, (byte) Memory.getByte(completion + Layout.COMPLETION_STATUS));
            } catch (Throwable failure) {
                target.owner.caught(failure);
            }
        }
        return 0;
    }

    /** Copies the message that an endpoint is sending to the driver's buffer. */
    private static long pack(long target, long argument) {
        Endpoint source = ENDPOINTS.get((int) argument);
        if (source != null) {
            try {
                return source.pack(target);
            } catch (Throwable failure) {
                source.owner.caught(failure);
            }
        }
        return 0;
    }

    private static long stub(String name, int arity) {
        FunctionDescriptor shape = Downcalls.words(arity);
        try {
            MethodHandle method = MethodHandles.lookup().findStatic(Upcalls.class, name, shape.toMethodType());
            return Linker.nativeLinker()
                    .upcallStub(method, shape, Arena.global())
                    .address();
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError(name, impossible);
        }
    }
}
