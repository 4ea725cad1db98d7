package dev.weft.internal.util;

/** Starts the threads that all workers of a process share. They keep nothing of the thread that starts them alive. */
public final class Daemons {
    private Daemons() {}

    public static Thread start(String name, Runnable task) {
        Thread thread = create(name, task);
        thread.start();
        return thread;
    }

    public static Thread create(String name, Runnable task) {
        Thread thread = Thread.ofPlatform()
                .name(name)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
        thread.setContextClassLoader(null);
        return thread;
    }
}
