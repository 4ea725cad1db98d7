package dev.weft.internal.session;

/** Takes the commonest frame, a whole tagged message, without the detour through the {@link Owner}. */
public interface EagerSink {
    /** Answers and throws as {@link Owner#onFrame}. */
    int onWhole(Inlet inlet, long body, int length);
}
