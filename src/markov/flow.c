#include "markov/flow.h"

#include <float.h>
#include <stdlib.h>

#include "markov/heap.h"
#include "markov/lifting.h"
#include "markov/tuning.h"

/* What passes a member for each unit of weight, times its total, is what enters it from outside
 * plus what the members pass to it. */
struct visit_equations {
    struct equations equations;
    struct factors factors;
    bool *exits; /* by member */
};

void dice_flow_init(struct flow *flow, const struct partition *partition, uint64_t bits,
                    struct work *work) {
    *flow = (struct flow){
        .partition = partition, .work = work, .precision = bits > 0 ? bits + SPARE_MASS_BITS : 0};
    mpz_init_set_ui(flow->denominator, 1);
    mpz_inits(flow->scratch, flow->rest, flow->parts, NULL);
}

void dice_flow_free(struct flow *flow) {
    for (size_t i = 0; flow->equations && i < flow->partition->components.count; i++) {
        struct visit_equations *visits = flow->equations[i];
        if (!visits)
            continue;
        dice_factors_free(&visits->factors);
        dice_free(visits->equations.diagonal);
        dice_free(visits->equations.terms);
        dice_free(visits->exits);
        dice_free(visits);
    }
    dice_free(flow->equations);
    dice_integers_free(flow->factors, flow->age);
    mpz_clears(flow->denominator, flow->scratch, flow->rest, flow->parts, NULL);
}

/* A rounding drops less than 2 of a quotient of at least 2^precision. A bound below the least
 * double is raised to that. */
double dice_flow_error(const struct flow *flow) {
    return flow->roundings * ldexp(4, -(int)min_u64(flow->precision, -DBL_MIN_EXP));
}

/* ---- Masses. ---- */

/* Of one or more factors, by halves. */
static void product_of(mpz_t product, mpz_t *factors, size_t count) {
    enum { FEW_FACTORS = 16 };
    if (count <= FEW_FACTORS) {
        mpz_set(product, factors[0]);
        for (size_t i = 1; i < count; i++)
            mpz_mul(product, product, factors[i]);
        return;
    }
    mpz_t half;
    mpz_init(half);
    product_of(half, factors, count / 2);
    product_of(product, factors + count / 2, count - count / 2);
    mpz_mul(product, product, half);
    mpz_clear(half);
}

void dice_catch_up(struct flow *flow, struct mass *mass) {
    if (mpz_sgn(mass->value) != 0) {
        product_of(flow->scratch, flow->factors + mass->age, flow->age - mass->age);
        mpz_mul(mass->value, mass->value, flow->scratch);
    }
    mass->age = flow->age;
}

void dice_extend_denominator(struct flow *flow, const mpz_t factor) {
    if (mpz_cmp_ui(factor, 1) == 0)
        return;
    flow->factors = dice_reserve(flow->factors, flow->age + 1, sizeof *flow->factors);
    mpz_init_set(flow->factors[flow->age++], factor);
    mpz_mul(flow->denominator, flow->denominator, factor);
    flow->rounds = flow->precision > 0 &&
                   mpz_sizeinbase(flow->denominator, 2) > EXACT_MASS_LENGTHS * flow->precision;
}

/* Rounds down if the exponent falls. */
static void set_exponent(struct mass *mass, int64_t exponent) {
    (exponent > mass->exponent ? mpz_mul_2exp : mpz_tdiv_q_2exp)(
        mass->value, mass->value, to_ulong(EXPONENT_BITS * magnitude(exponent - mass->exponent)));
    mass->exponent = exponent;
}

mpz_srcptr dice_align_masses(struct flow *flow, struct mass *to, const struct mass *from) {
    if (to->exponent <= from->exponent) {
        set_exponent(to, from->exponent);
        return from->value;
    }
    mpz_mul_2exp(flow->scratch, from->value,
                 to_ulong(EXPONENT_BITS * distance(from->exponent, to->exponent)));
    return flow->scratch;
}

void dice_move_mass(struct flow *flow, struct mass *to, struct mass *from) {
    if (mpz_sgn(to->value) == 0) {
        const struct mass empty = *to;
        *to = *from;
        *from = empty;
        return;
    }
    current(flow, from);
    mpz_ptr sum = current(flow, to);
    mpz_add(sum, sum,
            to->exponent == from->exponent ? from->value : dice_align_masses(flow, to, from));
    mpz_set_ui(from->value, 0);
}

/* Of a number above 0. It is much quicker than mpz_sizeinbase(). */
static inline int64_t length_of(const mpz_t number) {
    const mp_size_t top = (mp_size_t)mpz_size(number) - 1;
    return (int64_t)top * GMP_NUMB_BITS + (int64_t)bit_length(mpz_getlimbn(number, top));
}

/* The exponent at which the mass has at least the precision, and not much more. */
static int64_t fitting_exponent(const struct flow *flow, const struct mass *mass) {
    const int64_t spare = length_of(mass->value) - 1 - (int64_t)flow->precision;
    return mass->exponent - (spare < 0 ? spare - EXPONENT_BITS + 1 : spare) / EXPONENT_BITS;
}

void dice_add_long_multiple(struct flow *flow, struct mass *to, const struct mass *from,
                            const mpz_t multiple) {
    if (mpz_sgn(from->value) == 0)
        return;
    const int64_t dropped =
        max_i64(length_of(multiple) - 1 - (int64_t)flow->precision, 0) / EXPONENT_BITS;
    struct mass term = {.exponent = from->exponent - dropped};
    *term.value = *flow->scratch;
    mpz_tdiv_q_2exp(term.value, multiple, to_ulong(EXPONENT_BITS * dropped));
    mpz_mul(term.value, term.value, from->value);
    const int64_t own = fitting_exponent(flow, &term);
    const int64_t exponent = mpz_sgn(to->value) ? min_i64(own, fitting_exponent(flow, to)) : own;
    set_exponent(&term, exponent);
    set_exponent(to, exponent);
    mpz_add(to->value, to->value, term.value);
    *flow->scratch = *term.value;
    flow->roundings += 2;
}

static void divide_roughly(struct flow *flow, struct mass *mass, const mpz_t parts) {
    const int64_t spare = length_of(mass->value) - 1 - length_of(parts) - (int64_t)flow->precision;
    if (spare < 0)
        set_exponent(mass, mass->exponent + (EXPONENT_BITS - 1 - spare) / EXPONENT_BITS);
    else if (spare >= INT64_C(2) * EXPONENT_BITS)
        set_exponent(mass, mass->exponent - spare / EXPONENT_BITS);
    if (mpz_fits_ulong_p(parts))
        mpz_tdiv_q_ui(mass->value, mass->value, mpz_get_ui(parts));
    else
        mpz_tdiv_q(mass->value, mass->value, parts);
    flow->roundings++;
}

void dice_finish_mass(struct flow *flow, struct mass *mass) {
    const int64_t spare = (int64_t)mpz_sizeinbase(mass->value, 2) - 1 - (int64_t)flow->precision;
    if (flow->rounds && spare >= EXPONENT_BITS) {
        set_exponent(mass, mass->exponent - spare / EXPONENT_BITS);
        flow->roundings++;
    }
}

static void divide(struct flow *flow, struct mass *mass, const mpz_t parts) {
    mpz_ptr value = current(flow, mass);
    if (mpz_cmp_ui(parts, 1) == 0 || mpz_sgn(value) == 0)
        return;
    if (flow->rounds) {
        divide_roughly(flow, mass, parts);
        return;
    }
    mpz_tdiv_qr(value, flow->rest, value, parts);
    if (mpz_sgn(flow->rest) == 0)
        return;
    mpz_ptr factor = flow->scratch;
    mpz_gcd(factor, flow->rest, parts);
    mpz_divexact(flow->rest, flow->rest, factor);
    mpz_divexact(factor, parts, factor);
    mpz_mul(value, value, factor);
    mpz_add(value, value, flow->rest);
    dice_extend_denominator(flow, factor);
    mass->age = flow->age;
}

void dice_settle_masses(struct flow *flow, struct mass *masses, size_t count) {
    struct heap youngest = {0};
    for (size_t i = 0; i < count; i++)
        if (masses[i].age != flow->age)
            heap_push(&youngest, -(int64_t)masses[i].age, i);
    mpz_ptr missing = flow->rest;
    mpz_set_ui(missing, 1);
    for (size_t age = flow->age; youngest.count > 0;) {
        struct mass *mass = &masses[heap_pop(&youngest).item];
        if (mass->age < age) {
            product_of(flow->scratch, flow->factors + mass->age, age - mass->age);
            mpz_mul(missing, missing, flow->scratch);
            age = mass->age;
        }
        mpz_mul(mass->value, mass->value, missing);
        mass->age = flow->age;
    }
    dice_free(youngest.entries);
    int64_t exponent = INT64_MIN;
    for (size_t i = 0; flow->rounds && i < count; i++)
        exponent = mpz_sgn(masses[i].value) ? max_i64(exponent, masses[i].exponent) : exponent;
    for (size_t i = 0; exponent > INT64_MIN && i < count; i++) {
        if (mpz_sgn(masses[i].value) != 0)
            set_exponent(&masses[i], exponent);
        masses[i].exponent = exponent;
    }
}

struct mass *dice_masses_new(size_t count) {
    struct mass *masses = dice_alloc(count, sizeof *masses);
    for (size_t i = 0; i < count; i++)
        mpz_init(masses[i].value);
    return masses;
}

void dice_masses_free(struct mass *masses, size_t count) {
    for (size_t i = 0; i < count; i++)
        mpz_clear(masses[i].value);
    dice_free(masses);
}

/* ---- Visits. ---- */

static int row_order(const void *left, const void *right) {
    const struct equation_term *a = left;
    const struct equation_term *b = right;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->column > b->column) - (a->column < b->column);
}

static bool set_up(struct visit_equations *visits, const struct flow *flow, size_t component) {
    const struct components *components = &flow->partition->components;
    const struct chain *chain = flow->partition->chain;
    const uint32_t *members = members_of(components, component);
    struct equations *equations = &visits->equations;
    equations->count = member_count(components, component);
    equations->diagonal = dice_alloc(equations->count, sizeof(mpz_srcptr));
    visits->exits = dice_alloc(equations->count, sizeof(bool));
    size_t steps = 0;
    for (size_t i = 0; i < equations->count; i++)
        steps += chain->states[members[i]].count;
    equations->terms = dice_alloc(steps, sizeof *equations->terms);
    for (size_t i = 0; i < equations->count; i++) {
        equations->diagonal[i] = chain->states[members[i]].total;
        for (const struct step *step = first_step(chain, members[i]);
             step < end_of_steps(chain, members[i]); step++) {
            if (stays_in(flow->partition, component, step))
                equations->terms[equations->term_count++] = (struct equation_term){
                    member_index(components, component, step->target), i, step->weight};
            else
                visits->exits[i] = true;
        }
    }
    qsort(equations->terms, equations->term_count, sizeof *equations->terms, row_order);
    return dice_factors_init(&visits->factors, equations, flow->work);
}

/* Each result is a sum of positive multiples of the masses, so it keeps their relative error. */
static bool solve(struct flow *flow, struct mass *masses, const struct visit_equations *visits,
                  bool all) {
    const size_t count = visits->equations.count;
    dice_settle_masses(flow, masses, count);
    mpz_t *values = dice_integers_new(count);
    for (size_t i = 0; i < count; i++)
        mpz_swap(values[i], masses[i].value);
    const bool ok = dice_solve_by_lifting(values, flow->parts, all ? NULL : visits->exits,
                                          &visits->equations, &visits->factors, flow->work);
    const bool rounds = flow->rounds;
    if (ok && !rounds)
        dice_extend_denominator(flow, flow->parts);
    for (size_t i = 0; ok && i < count; i++) {
        mpz_swap(values[i], masses[i].value);
        masses[i].age = flow->age;
        if (rounds)
            divide(flow, &masses[i], flow->parts);
    }
    dice_integers_free(values, count);
    return ok;
}

mpz_srcptr dice_weight_of_leaving(struct flow *flow, size_t state) {
    const struct chain *chain = flow->partition->chain;
    mpz_srcptr parts = chain->states[state].total;
    for (const struct step *step = first_step(chain, state); step < end_of_steps(chain, state);
         step++) {
        if (step->target != state ||
            !stays_in(flow->partition, flow->partition->component_of[state], step))
            continue;
        mpz_sub(flow->parts, parts, step->weight);
        parts = flow->parts;
    }
    return parts;
}

bool dice_sum_visits(struct flow *flow, struct mass *masses, size_t component, bool all) {
    const struct components *components = &flow->partition->components;
    if (member_count(components, component) == 1) {
        divide(flow, masses, dice_weight_of_leaving(flow, *members_of(components, component)));
        return true;
    }
    if (!flow->equations)
        flow->equations = dice_alloc(components->count, sizeof(struct visit_equations *));
    struct visit_equations **visits = &flow->equations[component];
    if (!*visits) {
        *visits = dice_alloc(1, sizeof **visits);
        if (!set_up(*visits, flow, component))
            return false;
    }
    return solve(flow, masses, *visits, all);
}
