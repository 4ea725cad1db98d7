package dev.weft.uct.binding;

import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A libuct memory domain, which a context's workers share. It is open while an interface or a {@link Pin} uses it. */
public final class Domain {
    /** Held while a domain or an interface opens or closes, so that the descriptors that appear are one domain's. */
    static final Object OPENING = new Object();

    final Library library;
    final long component;
    private final String name;
    private final boolean device;
    private final int keyLength;
    private long address;
    private int users;
    private @Nullable DeviceEvents events;

    /** Describes the one that {@link #open} has given this address, for now. */
    Domain(Library library, long component, String name, long opened) {
        this.library = library;
        this.component = component;
        this.name = name;
        try (Scratch scratch = new Scratch()) {
            long attributes = scratch.room();
            library.require("uct_md_query", opened, attributes);
            device = Capabilities.has(Memory.getLong(attributes + Layout.DOMAIN_FLAGS), Layout.DEVICE_DOMAIN);
            keyLength = (int) Memory.getLong(attributes + Layout.DOMAIN_KEY_LENGTH);
        }
    }

    static long open(Library library, long component, String name) {
        long config = library.create("uct_md_config_read", component, 0, 0);
        try (Scratch scratch = new Scratch()) {
            return library.create("uct_md_open", component, scratch.string(name), config);
        } finally {
            library.call("uct_config_release", config);
        }
    }

    public String name() {
        return name;
    }

    /** Tells whether it is an RDMA device's, which checks each access against a key and has queues of its own. */
    public boolean isDevice() {
        return device;
    }

    public int keyLength() {
        return keyLength;
    }

    /** Returns its address, which holds good until {@link #release()}. */
    long acquire() {
        synchronized (OPENING) {
            if (users == 0) {
                Set<Integer> before = device ? DeviceEvents.descriptors() : Set.of();
                address = open(library, component, name);
                try {
                    events = device ? DeviceEvents.takeOver(library, before) : null;
                } catch (WeftException failure) {
                    library.call("uct_md_close", address);
                    throw failure;
                }
            }
            users++;
            return address;
        }
    }

    void release() {
        synchronized (OPENING) {
            if (--users == 0) {
                if (events != null) {
                    events.close();
                }
                library.call("uct_md_close", address);
            }
        }
    }

    /** Only one who has acquired it may ask. */
    @Nullable
    DeviceEvents events() {
        return events;
    }
}
