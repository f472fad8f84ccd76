#include "markov/classify.h"

#include "markov/heap.h"
#include "markov/tuning.h"

static uint32_t next_usable(const void *data, uint32_t state, uint32_t *edge) {
    const struct partition *partition = data;
    const struct state *own = &partition->chain->states[state];
    while (*edge < own->count) {
        const size_t step = own->first + (*edge)++;
        if (!partition->usable || partition->usable[step])
            return (uint32_t)partition->chain->steps[step].target;
    }
    return NO_VERTEX;
}

void dice_partition_init(struct partition *partition, const struct chain *chain,
                         const bool *usable) {
    const size_t count = to_size(within_unsigned(chain->state_count, MOST_VERTICES));
    *partition = (struct partition){chain, usable, {0}, dice_alloc(count, sizeof(uint32_t))};
    struct components *components = &partition->components;
    for (uint32_t state = 0; state < count; state++)
        dice_components_add(components, state, count, next_usable, partition);
    for (uint32_t component = 0; component < components->count; component++)
        for (size_t i = 0; i < member_count(components, component); i++)
            partition->component_of[members_of(components, component)[i]] = component;
}

void dice_partition_free(struct partition *partition) {
    dice_components_free(&partition->components);
    dice_free(partition->component_of);
}

/* ---- Shortest ways to the end. ---- */

typedef int64_t length_fn(const struct state *from, const struct step *step);

static int64_t reward_of(const struct state *from, const struct step *step) {
    (void)from;
    return step->reward;
}

/* At least -log2 of the step's chance. */
static int64_t surprise_of(const struct state *from, const struct step *step) {
    return from->count == 1
               ? 0
               : (int64_t)(mpz_sizeinbase(from->total, 2) - mpz_sizeinbase(step->weight, 2) + 1);
}

/* Dijkstra's algorithm within a component, backwards from the ways out that `distances` holds.
 * After a negative length a member may be queued again. False if a way then passes one of them
 * twice, so that some cycle is negative. */
static bool relax(int64_t *distances, const struct partition *partition, size_t component,
                  length_fn *length) {
    const struct chain *chain = partition->chain;
    const uint32_t *members = members_of(&partition->components, component);
    const size_t count = member_count(&partition->components, component);
    struct arrival {
        size_t from, next; /* `next` is another arrival at the same member, + 1; or 0 */
        int64_t length;
    } *arrivals = NULL;
    size_t arrival_count = 0;
    size_t *latest = dice_alloc(count, sizeof *latest);
    size_t *hops = dice_alloc(count, sizeof *hops);
    struct heap heap = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t state = members[i];
        if (distances[state] < INT64_MAX)
            heap_push(&heap, distances[state], i);
        for (const struct step *step = first_step(chain, state); step < end_of_steps(chain, state);
             step++) {
            if (!stays_in(partition, component, step))
                continue;
            size_t *list = &latest[member_index(&partition->components, component, step->target)];
            arrivals = dice_reserve(arrivals, arrival_count + 1, sizeof *arrivals);
            arrivals[arrival_count++] =
                (struct arrival){i, *list, length(&chain->states[state], step)};
            *list = arrival_count;
        }
    }
    bool finite = true;
    while (finite && arrivals && heap.count > 0) {
        const struct heap_entry entry = heap_pop(&heap);
        if (entry.key != distances[members[entry.item]])
            continue;
        for (size_t i = latest[entry.item]; finite && i > 0; i = arrivals[i - 1].next) {
            const struct arrival *arrival = &arrivals[i - 1];
            int64_t through = 0;
            if (__builtin_add_overflow(entry.key, arrival->length, &through)) {
                finite = arrival->length > 0;
            } else if (through < distances[members[arrival->from]]) {
                distances[members[arrival->from]] = through;
                hops[arrival->from] = hops[entry.item] + 1;
                finite = hops[arrival->from] < count;
                heap_push(&heap, through, arrival->from);
            }
        }
    }
    dice_free(heap.entries);
    dice_free(hops);
    dice_free(latest);
    dice_free(arrivals);
    return finite;
}

/* For a live component, once the earlier ones have their distances. Unsuited if a cycle is
 * negative, and failed if a distance leaves 64 bits. */
static enum attempt find_distances(int64_t *distances, const struct classification *classes,
                                   size_t component, length_fn *length) {
    const struct partition *partition = &classes->partition;
    const struct chain *chain = classes->chain;
    const size_t count = member_count(&partition->components, component);
    bool gains = false;
    bool loses = false;
    for (size_t i = 0; i < count; i++) {
        const size_t state = members_of(&partition->components, component)[i];
        distances[state] = state == CHAIN_END ? 0 : INT64_MAX;
        for (const struct step *step = first_step(chain, state); step < end_of_steps(chain, state);
             step++) {
            int64_t through = length(&chain->states[state], step);
            const bool stays = stays_in(partition, component, step);
            gains |= stays && through > 0;
            loses |= stays && through < 0;
            if (stays || !classes->live[step->target])
                continue;
            if (__builtin_add_overflow(through, distances[step->target], &through))
                return ATTEMPT_FAILED;
            distances[state] = min_i64(distances[state], through);
        }
    }
    if (loses && (!gains || count == 1))
        return ATTEMPT_UNSUITED;
    return count == 1 || relax(distances, partition, component, length) ? ATTEMPT_DONE
                                                                        : ATTEMPT_UNSUITED;
}

/* ---- Classes. ---- */

/* The earlier components have been classified. False if an outcome leaves 64 bits. */
static bool classify_component(struct classification *classes, size_t component) {
    const struct partition *partition = &classes->partition;
    const struct chain *chain = classes->chain;
    const uint32_t *members = members_of(&partition->components, component);
    const size_t count = member_count(&partition->components, component);
    bool live = members[0] == CHAIN_END;
    bool leaves = members[0] < CHAIN_START;
    for (size_t i = 0; i < count; i++) {
        for (const struct step *step = first_step(chain, members[i]);
             step < end_of_steps(chain, members[i]); step++) {
            leaves |= !stays_in(partition, component, step);
            live |= classes->live[step->target];
            classes->discards |= step->target == CHAIN_DISCARD;
        }
    }
    for (size_t i = 0; i < count; i++)
        classes->live[members[i]] = live;
    classes->endless |= !leaves;
    if (!live || classes->negative_cycle != CHAIN_END)
        return true;
    const enum attempt found = find_distances(classes->nearest, classes, component, reward_of);
    if (found == ATTEMPT_UNSUITED)
        classes->negative_cycle = members[count - 1];
    for (size_t i = 0; found == ATTEMPT_DONE && i < count; i++)
        for (const struct step *step = first_step(chain, members[i]);
             step < end_of_steps(chain, members[i]); step++)
            classes->unbounded |=
                stays_in(partition, component, step) && slack_of(step, members[i], classes) > 0;
    return found != ATTEMPT_FAILED;
}

bool dice_classify(struct classification *classes, const struct chain *chain, struct work *work) {
    *classes = (struct classification){.chain = chain, .negative_cycle = CHAIN_END};
    if (!dice_work_charge(work, CLASSIFY_SECONDS * (double)(chain->state_count + chain->step_count),
                          CLASSIFY_BYTES * (double)chain->state_count))
        return false;
    dice_partition_init(&classes->partition, chain, NULL);
    classes->live = dice_alloc(chain->state_count, sizeof *classes->live);
    classes->nearest = dice_alloc(chain->state_count, sizeof *classes->nearest);
    for (size_t i = 0; i < classes->partition.components.count; i++)
        if (!classify_component(classes, i))
            return dice_work_overflow(work) != NULL;
    return true;
}

void dice_classification_free(struct classification *classes) {
    dice_partition_free(&classes->partition);
    dice_free(classes->live);
    dice_free(classes->nearest);
}

/* From any of the n members of a component, a way of at most n steps leads out with a chance of at
 * least c = 2^-surprise. So a run's steps there are at most n times a geometric wait with that
 * chance, which is at most 1 + E/c for an exponential E, and E's p-norm is at most p. The norms of
 * the components on one way to the end add. */
uint64_t dice_chain_length_bits(const struct classification *classes) {
    const struct chain *chain = classes->chain;
    const struct partition *partition = &classes->partition;
    const struct components *components = &partition->components;
    int64_t *surprises = dice_alloc(chain->state_count, sizeof *surprises);
    uint32_t *longest = dice_alloc(components->count, sizeof *longest); /* way, in members */
    int64_t surprise = 0;
    for (size_t i = 0; i < components->count; i++) {
        const uint32_t *members = members_of(components, i);
        bool cycles = false;
        for (size_t j = 0; j < member_count(components, i); j++) {
            for (const struct step *step = first_step(chain, members[j]);
                 step < end_of_steps(chain, members[j]); step++) {
                const size_t next = partition->component_of[step->target];
                cycles |= next == i;
                longest[i] = longest[next] > longest[i] ? longest[next] : longest[i];
            }
        }
        longest[i] += (uint32_t)member_count(components, i);
        if (cycles && classes->live[*members])
            find_distances(surprises, classes, i, surprise_of);
        for (size_t j = 0; j < member_count(components, i); j++) {
            surprise = max_i64(surprise, surprises[members[j]]);
            surprises[members[j]] = 0;
        }
    }
    const uint64_t bits =
        bit_length(longest[partition->component_of[CHAIN_START]]) + (uint64_t)surprise + 1;
    dice_free(longest);
    dice_free(surprises);
    return bits;
}

uint64_t dice_chain_norm_bits(const struct classification *classes) {
    const struct chain *chain = classes->chain;
    uint64_t rewards = 0;
    for (size_t i = 0; i < chain->step_count; i++)
        rewards |= magnitude(chain->steps[i].reward);
    return dice_chain_length_bits(classes) + bit_length(rewards) + 1;
}
