/* Estimates the size of a graph that has yet to be explored, so that one that is far too large is
 * refused early. Random walks each capture the targets of the states that they pass. If f1 states
 * are captured by just one walk and f2 by just two, then Chao's estimate of those that none has
 * captured is f1^2 / (2 f2). It errs on the low side however uneven the chances of capture are.
 *
 * It only ever refuses, and not where the limits are lifted; it decides no result. */
#include "markov/tuning.h"
#include "markov/unfold.h"
#include "recursion/calls.h"

/* The estimate is higher among states that are about equally likely to be captured. So they are
 * counted apart, in strata, by the rough depth and numbers of the state that first led to them. */
enum { STRATUM_BITS = 8, STRATA = 1 << STRATUM_BITS, STRATA_PER_DOUBLING = 2, SMALL_SIZE = 8 };

enum { MOST_WALKS = 1 << 21 };

struct stratum {
    double captures, once, twice;
    double walks; /* that have captured any */
    unsigned last_walk;
    double states, steps, calls, returns; /* of the states that the walks passed */
};

struct census {
    struct explorer *explorer;
    uint32_t start;
    struct capture {
        unsigned walk : 21;   /* the latest, from 1 */
        unsigned count : 2;   /* it stops at 3 */
        unsigned returns : 1; /* it is known to lead to the anchor */
        unsigned stratum : STRATUM_BITS;
    } * captures; /* by state */
    size_t known;
    struct stratum strata[STRATA];
    unsigned walks;
    unsigned walk; /* the number of the present one, counting twins */
    bool is_twin;
    uint64_t random;
    /* Before the census: the graph's states and steps, and the bytes of the evaluator's store. */
    double states, steps, stored;

    /* Walks that have met may stay together, so recaptures come in clumps. To measure those, some
     * walks get a twin, which sets out from one of their states and captures nothing. */
    uint32_t fork;
    size_t fork_depth;
    double twins, twin_recaptures;

    /* The states that lead back to one early state, the anchor, are solved as one linear system. */
    bool has_anchor;
    uint32_t *path; /* of the present walk, since it was last known to be able to */
    size_t path_length;
};

static double uniform(uint64_t hash) {
    return (double)(hash_step(hash, 0) >> 11) * 0x1p-53;
}

static double next_uniform(struct census *census) {
    return uniform(census->random = hash_step(census->random, 0));
}

static void capture(struct census *census, struct capture *own, unsigned stratum) {
    own->stratum = (own->count > 0 ? own->stratum : stratum) % STRATA;
    struct stratum *counts = &census->strata[own->stratum];
    counts->captures++;
    counts->walks += counts->last_walk != census->walk;
    counts->last_walk = census->walk;
    counts->once += (own->count == 0) - (own->count == 1);
    counts->twice += (own->count == 1) - (own->count == 2);
    if (own->count < 3)
        own->count++;
}

static unsigned stratum_of(const struct explorer *explorer, uint32_t state, size_t depth) {
    const struct node *node = dice_node_of_state(explorer, state);
    uint64_t hash =
        hash_step(0, (int64_t)(STRATA_PER_DOUBLING * log2(1 + (double)depth / SMALL_SIZE)));
    for (size_t i = 0; node && i < node->need_count; i++) {
        const struct value value = dice_key_value(explorer, state, i);
        if (value.kind == VALUE_INTEGER && magnitude(value.id) >= SMALL_SIZE)
            hash = hash_step(hash, (int64_t)(i * 64 + bit_length(magnitude(value.id))));
    }
    return (unsigned)(hash >> (64 - STRATUM_BITS));
}

static void note_returns(struct census *census) {
    for (; census->path_length > 0; census->path_length--) {
        struct capture *own = &census->captures[census->path[census->path_length - 1]];
        own->returns = census->has_anchor = true;
        census->strata[own->stratum].returns++;
    }
}

/* Whether the state has a target that this walk has not met before. */
static bool pass(struct census *census, uint32_t state, size_t depth) {
    const struct graph *graph = &census->explorer->graph;
    const struct step_shape *shape = shape_of(graph, state);
    const uint32_t *targets = targets_of(graph, state);
    census->captures = dice_reserve(census->captures, graph->state_count, sizeof *census->captures);
    while (census->known < graph->state_count)
        census->captures[census->known++] = (struct capture){0};
    const unsigned stratum = stratum_of(census->explorer, state, depth);
    bool is_new = false;
    bool returns = !census->has_anchor && depth >= SMALL_SIZE;
    for (size_t i = 0; i < shape->count; i++) {
        struct capture *own = &census->captures[targets[i]];
        returns |= own->returns;
        if (targets[i] < CHAIN_START || own->walk == census->walk)
            continue;
        if (census->is_twin)
            census->twin_recaptures += own->walk == census->walk - 1;
        else
            capture(census, own, stratum);
        own->walk = census->walk % MOST_WALKS;
        is_new = true;
    }
    census->path = dice_reserve(census->path, census->path_length + 1, sizeof state);
    census->path[census->path_length++] = state;
    if (returns)
        note_returns(census);
    struct stratum *counts = &census->strata[stratum];
    counts->states++;
    counts->steps += shape->count;
    counts->calls += shape->is_call;
    census->explorer->evaluator->work.spent +=
        WALK_STATE_SECONDS + shape->count * WALK_STEP_SECONDS;
    return is_new;
}

/* A long walk would keep to the middle of the graph. So each has two steps that it prefers at each
 * node, and drifts towards them in its own proportion. */
struct drift {
    uint64_t seed;
    double strength, proportion;
};

/* It avoids the ends while it can. */
static uint32_t next_state(struct census *census, uint32_t state, const struct drift *drift,
                           size_t depth) {
    const struct explorer *explorer = census->explorer;
    const struct node *node = dice_node_of_state(explorer, state);
    const uint32_t count = shape_of(&explorer->graph, state)->count;
    const uint32_t *targets = targets_of(&explorer->graph, state);
    double place = next_uniform(census);
    if (node && depth > DRIFT_DEPTH && next_uniform(census) < drift->strength)
        place =
            uniform(hash_step(drift->seed, 2 * (int64_t)node->id + (place < drift->proportion)));
    state = CHAIN_END;
    for (uint32_t i = 0; state < CHAIN_START && i < count; i++)
        state = targets[((uint32_t)(place * count) + i) % count];
    return state;
}

static enum attempt walk(struct census *census, bool is_twin) {
    struct explorer *explorer = census->explorer;
    const struct work *work = &explorer->evaluator->work;
    const double deadline = work->spent + CENSUS_SECONDS / LEAST_FULL_WALKS;
    struct drift drift = {.strength = sqrt(next_uniform(census))};
    drift.proportion = next_uniform(census);
    drift.seed = census->random;
    census->walk++;
    census->path_length = 0;
    census->is_twin = is_twin;
    census->twins += is_twin;
    census->walks += !is_twin;
    uint32_t state = is_twin ? census->fork : census->start;
    size_t depth = is_twin ? census->fork_depth : 0;
    for (size_t idle = 0; state >= CHAIN_START && idle < MOST_IDLE_STEPS && work->spent < deadline;
         depth++) {
        const enum attempt result = dice_expand(explorer, state);
        if (result != ATTEMPT_DONE)
            return result;
        idle = pass(census, state, depth) ? 0 : idle + 1;
        if (!is_twin && next_uniform(census) * (double)(depth + 1) < 1) {
            census->fork = state;
            census->fork_depth = depth;
        }
        state = next_state(census, state, &drift, depth);
    }
    return done_if(dice_count_graph(explorer));
}

/* What solving takes for one state, beyond the graph. */
static double solver_bytes(const struct stratum *own, double steps, bool unfolds) {
    const double chain_bytes = own->calls / own->states * LEAST_CHAIN_STATE_BYTES +
                               steps * (sizeof(struct step) + LEVEL_STEP_BYTES);
    const double unknown_bytes =
        fmin(own->returns / own->states, 1) * (UNKNOWN_BYTES + steps * BELLMAN_STEP_BYTES);
    return fmax(unfolds ? chain_bytes : 0, unknown_bytes);
}

/* The same, on average over the walks. */
static double usual_solver_bytes(const struct census *census, bool unfolds) {
    struct stratum all = {0};
    for (const struct stratum *own = census->strata; own < census->strata + STRATA; own++) {
        all.states += own->states;
        all.steps += own->steps;
        all.calls += own->calls;
        all.returns += own->returns;
    }
    const double steps = fmin(all.steps / all.states, census->steps / census->states);
    return all.states > 0 ? solver_bytes(&all, steps, unfolds) : 0;
}

/* The least cost of the states that have not been captured, if the recaptures should have been so
 * many standard deviations more. */
static struct cost unseen_cost(const struct census *census, double deviations, bool unfolds) {
    const struct explorer *explorer = census->explorer;
    /* States may each have a list of their own, such as what is left of a deck. */
    const double list_bytes = fmin(census->stored / census->states,
                                   (explorer->graph.store->bytes - census->stored) /
                                       ((double)explorer->graph.state_count - census->states + 1));
    struct cost cost = {0};
    for (const struct stratum *own = census->strata; own < census->strata + STRATA; own++) {
        if (own->captures == 0)
            continue;
        const double clump =
            1 + fmin(census->twin_recaptures / census->twins, own->captures / own->walks);
        const double deviation = sqrt(own->twice * clump) + clump;
        const double twice = own->twice + 1 + deviations * deviation;
        const double states = (1 - 1.0 / census->walks) * own->once * own->once / (2 * twice);
        const double steps = fmin(own->steps / own->states, census->steps / census->states);
        cost.seconds += states * (STATE_SECONDS + BALL_STATE_SECONDS +
                                  steps * (STEP_SECONDS + BALL_STEP_SECONDS));
        cost.memory += states * (GRAPH_STATE_BYTES + sizeof(struct state_entry) +
                                 (1 + steps) * sizeof(uint32_t) + list_bytes +
                                 solver_bytes(own, steps, unfolds));
    }
    return cost;
}

/* Whether what has been explored already needs a chain. */
static bool will_unfold(bool *unfolds, const struct census *census) {
    struct explorer *explorer = census->explorer;
    *unfolds = false;
    if (explorer->purpose == FOR_MEANS || explorer->sole_start != census->start)
        return true;
    struct step_summary summary;
    const bool ok = dice_summarise(&summary, &explorer->means,
                                   (struct graph_step){IDENTITY, census->start}, true);
    const struct calls *calls = explorer->evaluator->calls;
    *unfolds = !summary.chooses && summary.outcome_count > FEW_OUTCOMES &&
               (summary.adds ||
                (calls->stack_count > 0 && calls->stack[calls->stack_count - 1].bits == 0));
    mpq_clear(summary.unit);
    return ok;
}

/* It stops as soon as the graph is clearly within the limits, or clearly not. */
static enum attempt take_census(struct census *census, double *state_bytes) {
    struct work *work = &census->explorer->evaluator->work;
    const double started = work->spent;
    const double deadline = started + CENSUS_SECONDS;
    bool unfolds = false;
    enum attempt result = done_if(will_unfold(&unfolds, census));
    for (unsigned next_look = FIRST_WALKS; result == ATTEMPT_DONE;) {
        result = walk(census, false);
        if (result == ATTEMPT_DONE && census->walks % WALKS_PER_TWIN == 1)
            result = walk(census, true);
        if (result != ATTEMPT_DONE || (census->walks < next_look && work->spent < deadline))
            continue;
        next_look += next_look / 4;
        const struct cost least = unseen_cost(census, CENSUS_DEVIATIONS, unfolds);
        dice_work_expect(work, least.seconds);
        if (!dice_within_limits(least, work->context))
            return done_if(work->quota > 0 ? dice_work_afford(work, least.seconds, least.memory)
                                           : dice_afford(least, "this recursion", SAMPLED_STATES,
                                                         work->context));
        const struct cost likely = unseen_cost(census, 0, unfolds);
        const struct cost ample = {CENSUS_MARGIN * likely.seconds, CENSUS_MARGIN * likely.memory,
                                   0};
        if (work->spent >= deadline || (work->spent > started + LEAST_CENSUS_SECONDS &&
                                        dice_within_limits(ample, work->context)))
            break;
    }
    *state_bytes = usual_solver_bytes(census, unfolds);
    return result;
}

/* A walk that meets a call with no answer ends the census, and leaves that call to the search. */
enum attempt dice_check_size(struct explorer *explorer, struct exploration *exploration) {
    struct evaluator *evaluator = explorer->evaluator;
    const struct cost *limits = &evaluator->work.context->limits;
    if (isinf(limits->seconds) && isinf(limits->memory))
        return ATTEMPT_DONE;
    struct census *census = dice_alloc(1, sizeof *census);
    census->explorer = explorer;
    census->start = exploration->start;
    census->states = (double)explorer->graph.state_count;
    census->steps = (double)explorer->graph.step_count;
    census->stored = evaluator->store.bytes;
    const enum attempt result = take_census(census, &exploration->state_bytes);
    dice_free(census->captures);
    dice_free(census->path);
    dice_free(census);
    if (result != ATTEMPT_FAILED || !evaluator->calls->pending)
        return result;
    evaluator->calls->pending = false;
    evaluator->fault = NULL;
    return ATTEMPT_DONE;
}
