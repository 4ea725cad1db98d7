package dev.weft.uct.binding;

import dev.weft.WeftException;
import dev.weft.internal.memory.Memory;
import dev.weft.internal.memory.Scratch;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A libuct memory domain, which a context's workers share. It is open while an interface or a {@link MemoryHandle} uses
 * it.
 */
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

    /** Queries a domain that the caller has opened, and will close. */
    Domain(Library library, long component, String name, long opened) {
        this.library = library;
        this.component = component;
        this.name = name;
        try (Scratch attributes = Arguments.struct()) {
            library.require("uct_md_query", opened, attributes.address());
            device = Capabilities.has(Memory.getLong(attributes.address() + Layout.DOMAIN_FLAGS), Layout.DEVICE_DOMAIN);
            keyLength = (int) Memory.getLong(attributes.address() + Layout.DOMAIN_KEY_LENGTH);
        }
    }

    static long open(Library library, long component, String name) {
        long config = library.create("uct_md_config_read", component, 0, 0);
        try (Scratch nativeName = Arguments.string(name)) {
            return library.create("uct_md_open", component, nativeName.address(), config);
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

    /** Opens it if need be, and returns its address, which is valid until {@link #release()}. */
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

    /** The caller must have acquired the domain. */
    @Nullable
    DeviceEvents events() {
        return events;
    }
}
