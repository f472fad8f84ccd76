/* The first k of n like dice, in the order of the sweep. Let the last kept die show a face of score
 * t, and let A(x) be the faces before it, counted from t. With a < k dice on those, the sum has the
 * generating function
 *
 *     x^(kt) C(n, a) W(n - a) A(x)^a,
 *
 * where W is a binomial tail. Each state adds that times its own sums so far, and all states share
 * one Horner's rule over a. */
#include <stdlib.h>

#include "distribution/polynomial.h"
#include "pool/kept/kept.h"

/* The sums from `low` on. */
struct sum_range {
    int64_t low;
    size_t length;
};

static struct sum_range hull(struct sum_range a, struct sum_range b) {
    if (a.length == 0 || b.length == 0)
        return a.length > 0 ? a : b;
    const int64_t low = min_i64(a.low, b.low);
    return (struct sum_range){low, max_size(to_size(distance(low, a.low)) + a.length,
                                            to_size(distance(low, b.low)) + b.length)};
}

struct thresholds {
    const struct kept_state *states;
    size_t state_count;
    size_t most_kept;
    /* For each state in turn, and each a from k - 1 down: C(n, a), and that times W(n - a). */
    struct vector choices, factors;
    struct vector tails;
    struct vector terms;     /* of Horner's rule, for a few values of a */
    struct vector sum, next; /* before and after one of its steps */
    struct sum_range range;  /* of `sum` */
    struct dist *before;     /* the faces before the threshold, by score */
    int64_t ceiling;
    struct work *work;
};

/* Those that drop equally many share their tails, and the longest comes first. */
static int by_dropped(const void *left, const void *right) {
    const struct kept_state *a = left;
    const struct kept_state *b = right;
    const int order = compare_i64((int64_t)(a->dice - a->keep), (int64_t)(b->dice - b->keep));
    return order ? order : compare_i64((int64_t)b->keep, (int64_t)a->keep);
}

static bool find_choices(struct thresholds *own, struct number_system arithmetic) {
    double count = 0;
    double bits = 0;
    for (const struct kept_state *s = own->states; s < own->states + own->state_count; s++) {
        count += (double)s->keep;
        own->most_kept = max_size(own->most_kept, to_size(s->keep));
        const double dice = (double)s->dice;
        bits = fmax(bits, dice_binomial_bits(dice, fmin((double)s->keep, dice / 2)) + 2);
    }
    const struct number_system narrow = with_bits(arithmetic, bits);
    if (!dice_work_charge(own->work, count * 4 * pass_seconds(bits),
                          count * (dice_number_bytes(narrow) + dice_number_bytes(arithmetic))))
        return false;
    own->choices = dice_vector_new(narrow, to_size(count));
    own->factors = dice_vector_new(arithmetic, to_size(count));
    own->tails = dice_vector_new(arithmetic, own->most_kept);
    mpz_t ways;
    mpz_init(ways);
    size_t end = 0;
    for (const struct kept_state *s = own->states; s < own->states + own->state_count; s++) {
        end += to_size(s->keep);
        mpz_set_ui(ways, 1);
        for (size_t a = 0; a < s->keep; a++) {
            dice_slice_set(slice_at(&own->choices, end - 1 - a), ways);
            dice_multiply_u64(ways, s->dice - a);
            dice_divide_u64(ways, a + 1);
        }
    }
    mpz_clear(ways);
    return true;
}

/* Only for a < `most`. */
static bool find_factors(struct thresholds *own, const mpz_t weight, const mpz_t later,
                         size_t most) {
    const struct number_system arithmetic = own->factors.arithmetic;
    const double product = dice_multiply_seconds(arithmetic, own->choices.arithmetic.bits);
    dice_slice_clear(slice_at(&own->factors, 0), own->factors.length);
    size_t first = 0;
    for (const struct kept_state *s = own->states; s < own->states + own->state_count; s++) {
        const size_t keep = to_size(s->keep);
        const size_t skipped = keep - min_size(keep, most);
        double seconds = (double)(keep - skipped) * product;
        if (s == own->states || s[-1].dice - s[-1].keep != s->dice - s->keep)
            seconds +=
                dice_set_tails(slice_at(&own->tails, 0), keep, weight, later, s->dice - s->keep);
        dice_slice_add_products(slice_at(&own->factors, first + skipped),
                                slice_at(&own->tails, skipped),
                                slice_at(&own->choices, first + skipped), keep - skipped);
        first += keep;
        if (!dice_work_spend(own->work, seconds))
            return false;
    }
    return true;
}

static struct sum_range range_at(const struct kept_state *state, int64_t threshold) {
    return (struct sum_range){state->low + (int64_t)state->keep * threshold, state->length};
}

/* Sets a row of `terms` for each a from `top` - 1 down to `bottom`, over the range that it sets.
 * Taking several at once reads each state's weights from memory less often. */
static bool find_terms(struct sum_range *range, struct thresholds *own, int64_t threshold,
                       size_t top, size_t bottom) {
    const struct kept_state *const end = own->states + own->state_count;
    *range = (struct sum_range){0};
    for (const struct kept_state *s = own->states; s < end; s++)
        if (s->keep > bottom)
            *range = hull(*range, range_at(s, threshold));
    size_t places[TERMS_AT_ONCE];
    for (size_t row = 0; row < top - bottom; row++)
        places[row] = row * range->length;
    dice_vector_reserve(&own->terms, (top - bottom) * range->length);
    dice_slice_clear(slice_at(&own->terms, 0), (top - bottom) * range->length);
    double products = 0;
    size_t last = 0;
    for (const struct kept_state *s = own->states; s < end; s++) {
        last += to_size(s->keep);
        const size_t from = min_size(top, to_size(s->keep));
        if (from <= bottom)
            continue;
        const size_t offset = to_size(distance(range->low, range_at(s, threshold).low));
        dice_slice_add_multiples(slice_at(&own->terms, offset), places + (top - from),
                                 slice_at(&own->factors, last - from), from - bottom, s->weights,
                                 s->length);
        products += (double)(from - bottom) * (double)s->length;
    }
    const struct number_system arithmetic = own->terms.arithmetic;
    return dice_work_spend(own->work,
                           products * dice_multiply_seconds(arithmetic, arithmetic.bits / 2));
}

/* sum = sum A(x) + term, where A starts at the power `least`. */
static bool horner_step(struct thresholds *own, struct polynomial *die, int64_t least,
                        struct slice term, struct sum_range range) {
    const size_t length = own->range.length;
    const struct sum_range product = {own->range.low + least, length ? length + die->degree : 0};
    const struct sum_range all = own->range = hull(product, range);
    const size_t start = length ? to_size(distance(all.low, product.low)) : 0;
    dice_vector_reserve(&own->next, all.length);
    dice_slice_clear(slice_at(&own->next, 0), start);
    dice_slice_clear(slice_at(&own->next, start + product.length),
                     all.length - start - product.length);
    if (length > 0 && !dice_polynomial_multiply(slice_at(&own->next, start), slice_at(&own->sum, 0),
                                                length, die, own->work))
        return false;
    dice_slice_add(slice_at(&own->next, to_size(distance(all.low, range.low))), term, range.length);
    if (all.low < own->ceiling && distance(all.low, own->ceiling) + 1 < all.length) {
        const size_t below = to_size(distance(all.low, own->ceiling));
        dice_slice_gather(slice_at(&own->next, below), all.length - below);
        own->range.length = below + 1;
    }
    const struct vector spare = own->sum;
    own->sum = own->next;
    own->next = spare;
    return true;
}

/* Leaves in `sum` the throws whose last kept die shows this face. */
static bool sum_at(struct thresholds *own, struct kept_face face, const mpz_t later) {
    const size_t most = own->before->length > 0 ? own->most_kept : 1;
    struct polynomial die = {0};
    if (most > 1)
        dice_polynomial_init(&die, own->before, 1, own->sum.arithmetic);
    const int64_t least = most > 1 ? dist_min(own->before) - face.score : 0;
    own->range = (struct sum_range){0};
    bool ok = find_factors(own, face.weight, later, most);
    for (size_t top = most, bottom = 0; ok && top > 0; top = bottom) {
        struct sum_range range;
        bottom = top - min_size(top, TERMS_AT_ONCE);
        ok = find_terms(&range, own, face.score, top, bottom);
        for (size_t row = 0; ok && row < top - bottom; row++)
            ok = horner_step(own, &die, least, slice_at(&own->terms, row * range.length), range);
    }
    dice_polynomial_free(&die);
    return ok;
}

/* The dist has room for it. */
static void add_face(struct dist *dist, struct kept_face face) {
    const size_t row = dice_dist_rows_below(dist, face.score);
    if (row == dist->length || dist->outcomes[row] != face.score) {
        const size_t later = dist->length++ - row;
        memmove(dist->outcomes + row + 1, dist->outcomes + row, later * sizeof *dist->outcomes);
        memmove(dist->weights + row + 1, dist->weights + row, later * sizeof *dist->weights);
        dist->outcomes[row] = face.score;
        mpz_init(dist->weights[row]);
    }
    mpz_add(dist->weights[row], dist->weights[row], face.weight);
    mpz_add(dist->total, dist->total, face.weight);
}

bool dice_keep_by_thresholds(struct vector *sums, int64_t low, struct kept_state *states,
                             size_t state_count, const struct kept_face *faces, size_t face_count,
                             int64_t ceiling, struct work *work) {
    const struct vector empty = {.arithmetic = sums->arithmetic};
    qsort(states, state_count, sizeof *states, by_dropped);
    struct thresholds own = {states,
                             state_count,
                             .terms = empty,
                             .sum = empty,
                             .next = empty,
                             .before = dice_dist_new(face_count),
                             .ceiling = ceiling,
                             .work = work};
    mpz_t later, weight;
    mpz_inits(later, weight, NULL);
    for (size_t i = 0; i < face_count; i++)
        mpz_add(later, later, faces[i].weight);
    bool ok = find_choices(&own, sums->arithmetic);
    for (size_t i = 0, end = 0; ok && i < face_count; i = end) {
        /* The thresholds that alone reach the ceiling count as one. */
        mpz_set(weight, faces[end++].weight);
        while (ceiling != NO_CEILING && end < face_count &&
               range_at(states, faces[end].score).low >= ceiling)
            mpz_add(weight, weight, faces[end++].weight);
        mpz_sub(later, later, weight);
        ok = sum_at(&own, (struct kept_face){faces[i].score, weight}, later);
        struct slice sum = slice_at(&own.sum, 0);
        const size_t length = ok ? dice_slice_trim(&sum, own.range.length) : 0;
        const int64_t first = min_i64(offset_by(own.range.low, sum.start), ceiling);
        if (length > 0)
            dice_slice_add(slice_at(sums, to_size(distance(low, first))), sum, length);
        for (size_t face = end; own.most_kept > 1 && face-- > i;)
            add_face(own.before, faces[face]);
    }
    mpz_clears(later, weight, NULL);
    dice_dist_free(own.before);
    struct vector *vectors[] = {&own.choices, &own.factors, &own.tails,
                                &own.terms,   &own.sum,     &own.next};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        dice_vector_free(vectors[i]);
    return ok;
}

struct dist *dice_keep_up_to(const struct dist *die, const struct composition *composition,
                             int64_t ceiling, struct work *work) {
    const double bits = (double)composition->counts[0] * dist_bits(die);
    const struct number_system arithmetic = dice_arithmetic_for(bits, bits / 2, work);
    const int64_t low = (int64_t)composition->kept * dist_min(die);
    const double rows = (double)distance(low, ceiling) + 1;
    const double thresholds =
        (double)dice_dist_rows_below(die, ceiling / (int64_t)composition->kept + 1);
    const struct cost table = dice_vector_cost(arithmetic, rows + (double)dist_max(die));
    if (!dice_work_afford(work,
                          table.seconds + thresholds * (double)composition->kept * rows / 2 *
                                              dice_polynomial_seconds(die, 1, arithmetic),
                          3 * table.memory))
        return NULL;
    struct kept_face *faces = dice_resize(NULL, die->length, sizeof *faces);
    for (size_t row = 0; row < die->length; row++)
        faces[die->length - 1 - row] = (struct kept_face){die->outcomes[row], die->weights[row]};
    struct vector start = dice_vector_new(arithmetic, 1);
    struct vector sums = dice_vector_new(arithmetic, to_size(rows));
    dice_slice_set(slice_at(&start, 0), composition->weight);
    struct kept_state state = {composition->counts[0], composition->kept, 0, slice_at(&start, 0),
                               1};
    struct dist *sum =
        dice_keep_by_thresholds(&sums, low, &state, 1, faces, die->length, ceiling, work)
            ? dice_vector_finish(&sums, NULL, low, 1, work)
            : NULL;
    dice_vector_free(&sums);
    dice_vector_free(&start);
    dice_free(faces);
    return sum;
}
