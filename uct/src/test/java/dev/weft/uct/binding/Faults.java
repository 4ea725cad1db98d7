package dev.weft.uct.binding;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Makes the open drivers misbehave. */
public final class Faults {
    private static final int MAX_INTERFACES = 64;

    private Faults() {}

    /** Runs a task while every send returns a timeout, which is what libucs's stand-ins for a failed endpoint do. */
    public static <T> T whileSendsFail(Supplier<T> task) {
        Map<Interface, Operations> originals = new HashMap<>();
        for (int handle = 0; handle < MAX_INTERFACES; handle++) {
            Interface driver = Upcalls.INTERFACES.get(handle);
            if (driver != null) {
                originals.put(driver, driver.operations);
                install(driver, failing(driver));
            }
        }
        try {
            return task.get();
        } finally {
            originals.forEach(Faults::install);
        }
    }

    private static Operations failing(Interface driver) {
        MemorySegment failure = driver.library.function("ucs_empty_function_return_bc_ep_timeout");
        Operations real = driver.operations;
        return new Operations(
                failure,
                failure,
                real.putShort(),
                real.putCopy(),
                real.putDirect(),
                real.getCopy(),
                real.getDirect(),
                real.fetch(),
                real.compareAndSwap(),
                real.fence(),
                real.addPending(),
                real.purgePending(),
                real.flush());
    }

    private static void install(Interface driver, Operations operations) {
        try {
            Field field = Interface.class.getDeclaredField("operations");
            field.setAccessible(true);
            field.set(driver, operations);
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError("operations", impossible);
        }
    }
}
