package dev.weft.examples;

import dev.weft.collectives.Bootstrap;
import dev.weft.collectives.Group;
import dev.weft.collectives.Reduction;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Each rank computes the gradient of its share of the samples, and an allreduce adds the gradients up. */
public final class LogisticRegression {
    /** The labels are drawn from this model, so training should come close to it. */
    static final double[] TRUE_WEIGHTS = {2, -1, 0.5, 0};

    private static final int SAMPLES = 10_000;
    private static final int STEPS = 100;
    private static final double LEARNING_RATE = 2;

    private LogisticRegression() {}

    public static void main(String[] args) {
        try (Group group = Group.join(Bootstrap.fromEnvironment())) {
            IO.println("Rank " + group.rank() + " of " + group.size() + ": " + Arrays.toString(train(group)));
        }
    }

    /** Returns the weights, which are the same at every rank. */
    public static double[] train(Group group) {
        List<Sample> share = IntStream.iterate(group.rank(), index -> index < SAMPLES, index -> index + group.size())
                .mapToObj(Sample::new)
                .toList();
        double[] weights = new double[TRUE_WEIGHTS.length];
        for (int step = 0; step < STEPS; step++) {
            double[] gradient = new double[weights.length];
            for (Sample sample : share) {
                double error = predict(weights, sample.features) - sample.label;
                for (int i = 0; i < weights.length; i++) {
                    gradient[i] += error * sample.features[i];
                }
            }
            group.allreduce(gradient, Reduction.SUM);
            for (int i = 0; i < weights.length; i++) {
                weights[i] -= LEARNING_RATE * gradient[i] / SAMPLES;
            }
        }
        return weights;
    }

    /** Returns the probability of the label 1. */
    private static double predict(double[] weights, double[] features) {
        double score = 0;
        for (int i = 0; i < weights.length; i++) {
            score += weights[i] * features[i];
        }
        return 1 / (1 + Math.exp(-score));
    }

    private static final class Sample {
        final double[] features = new double[TRUE_WEIGHTS.length];
        final int label;

        /** The index is the seed, so the data does not depend on the number of ranks. */
        Sample(int index) {
            SplittableRandom random = new SplittableRandom(index);
            Arrays.setAll(features, _ -> random.nextGaussian());
            label = random.nextDouble() < predict(TRUE_WEIGHTS, features) ? 1 : 0;
        }
    }
}
