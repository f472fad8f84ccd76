#include "eval/race.h"

enum attempt dice_race(way_fn *first, way_fn *second, void *data, struct evaluator *evaluator) {
    struct work *work = &evaluator->work;
    way_fn *const ways[] = {first, second};
    const size_t varying = evaluator->varying;
    double estimates[] = {0, 0};
    for (;;) {
        const size_t way = estimates[1] < estimates[0];
        /* A probe sets aside any outer one, so within that it stays short. */
        const double longer = work->quota > 0 ? 0 : 2 * estimates[1 - way];
        const struct cost allowance = {fmax(PROBE_SECONDS, longer), 0, 0};
        /* Then the limits, or an outer probe, stop it soon enough. */
        if (isinf(allowance.seconds) || !dice_within_limits(allowance, work->context) ||
            (work->quota > 0 && estimates[way] > 0)) {
            const enum attempt result = ways[way](data, evaluator);
            return result == ATTEMPT_UNSUITED ? ways[1 - way](data, evaluator) : result;
        }
        const struct work before = dice_start_probe(work, allowance.seconds);
        const enum attempt result = ways[way](data, evaluator);
        const bool stopped = result == ATTEMPT_FAILED && was_stopped(work);
        const struct cost cost = dice_end_probe(&before, work);
        estimates[way] = dice_within_limits(cost, work->context) ? cost.seconds : INFINITY;
        if (!stopped)
            return result == ATTEMPT_UNSUITED ? ways[1 - way](data, evaluator) : result;
        evaluator->fault = NULL;
        evaluator->varying = varying;
    }
}
