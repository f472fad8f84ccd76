/* Moments. Each state gathers, for each k, the sum of chance * (the reward so far)^k over all the
 * ways to arrive. A step with reward r turns those into sums of (so far + r)^k by the binomial
 * theorem. Within a component the orders are solved from 0 up, all with the same equations: this
 * is the generating function's system, differentiated. To round, it takes each step's slack for its
 * reward, so that nothing is subtracted. */
#include "markov/flow.h"
#include "markov/outcomes.h"

struct summing {
    const struct classification *classes;
    unsigned order;
    size_t exit;
    struct mass *masses; /* for one order after another, by position */
    struct flow flow;
    mpz_t factor, reward;
};

static struct mass *mass_at(const struct summing *summing, unsigned k, size_t state) {
    const struct partition *partition = &summing->classes->partition;
    return &summing->masses[k * partition->chain->state_count +
                            position_of(&partition->components, state)];
}

static void set_reward(struct summing *summing, size_t state, const struct step *step) {
    if (summing->flow.precision > 0)
        set_u64(summing->reward, slack_of(step, state, summing->classes));
    else
        set_i64(summing->reward, step->reward);
}

/* Passes on a state's share of order k. Its visits have covered the steps that stay, but not
 * what they add to the higher orders. */
static void pass_on(struct summing *summing, unsigned k, size_t state) {
    const struct partition *partition = &summing->classes->partition;
    const struct chain *chain = partition->chain;
    struct flow *flow = &summing->flow;
    struct mass *own = mass_at(summing, k, state);
    mpz_ptr share = current(flow, own);
    for (const struct step *step = first_step(chain, state); step < end_of_steps(chain, state);
         step++) {
        if (mpz_sgn(share) == 0 || (step->target < CHAIN_START && step->target != summing->exit))
            continue;
        if (!stays_in(partition, partition->component_of[state], step))
            add_mass(flow, mass_at(summing, k, step->target), own, step->weight);
        mpz_set(summing->factor, step->weight);
        set_reward(summing, state, step);
        for (unsigned j = k + 1; mpz_sgn(summing->reward) != 0 && j <= summing->order; j++) {
            mpz_mul(summing->factor, summing->factor, summing->reward);
            mpz_mul_ui(summing->factor, summing->factor, j);
            mpz_divexact_ui(summing->factor, summing->factor, j - k);
            add_mass(flow, mass_at(summing, j, step->target), own, summing->factor);
        }
    }
    mpz_clear(share);
    mpz_init(share);
}

static bool sum_component(struct summing *summing, size_t component, struct work *work) {
    const struct partition *partition = &summing->classes->partition;
    const struct chain *chain = partition->chain;
    const uint32_t *members = members_of(&partition->components, component);
    const size_t count = member_count(&partition->components, component);
    bool leaves = false;
    bool adds = false;
    double steps = 0;
    for (size_t i = 0; i < count; i++) {
        for (const struct step *step = first_step(chain, members[i]);
             step < end_of_steps(chain, members[i]); step++) {
            const bool stays = stays_in(partition, component, step);
            leaves |= !stays;
            if (stays && !adds) {
                set_reward(summing, members[i], step);
                adds = mpz_sgn(summing->reward) != 0;
            }
        }
        steps += 2 + (double)chain->states[members[i]].count;
    }
    for (unsigned k = 0; leaves && k <= summing->order; k++) {
        if (!dice_sum_visits(&summing->flow, mass_at(summing, k, members[0]), component,
                             adds && k < summing->order))
            return false;
        for (size_t i = 0; i < count; i++)
            pass_on(summing, k, members[i]);
        const double each = add_mass_seconds(&summing->flow, chain->states[members[0]].total);
        if (!dice_work_spend(work, steps * (k + 1) * each))
            return false;
    }
    return true;
}

static bool sum_chain(mpq_t *sums, double *error, unsigned order, size_t exit, uint64_t bits,
                      const struct classification *classes, struct work *work) {
    const struct components *components = &classes->partition.components;
    const size_t count = (order + 1) * classes->chain->state_count;
    struct summing summing = {
        .classes = classes, .order = order, .exit = exit, .masses = dice_masses_new(count)};
    dice_flow_init(&summing.flow, &classes->partition, bits, work);
    mpz_inits(summing.factor, summing.reward, NULL);
    mpz_set_ui(mass_at(&summing, 0, CHAIN_START)->value, 1);
    bool ok = true;
    for (size_t i = components->count; ok && i-- > 0;)
        if (exit != CHAIN_END || classes->live[*members_of(components, i)])
            ok = sum_component(&summing, i, work);
    for (unsigned k = 0; ok && k <= order; k++) {
        struct mass *sum = mass_at(&summing, k, exit);
        set_fraction(sums[k], current(&summing.flow, sum), summing.flow.denominator);
        (sum->exponent > 0 ? mpq_div_2exp : mpq_mul_2exp)(
            sums[k], sums[k], to_ulong(EXPONENT_BITS * magnitude(sum->exponent)));
    }
    *error = dice_flow_error(&summing.flow);
    mpz_clears(summing.factor, summing.reward, NULL);
    dice_flow_free(&summing.flow);
    dice_masses_free(summing.masses, count);
    return ok;
}

bool dice_chain_moments(mpq_t *sums, unsigned order, size_t exit,
                        const struct classification *classes, struct work *work) {
    return sum_chain(sums, &(double){0}, order, exit, 0, classes, work);
}

bool dice_chain_rounded_moments(mpq_t *sums, double *error, unsigned order, uint64_t bits,
                                const struct classification *classes, struct work *work) {
    return sum_chain(sums, error, order, CHAIN_END, bits, classes, work);
}
