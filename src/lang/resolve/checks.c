/* What can be judged only once the kinds of every node are known: comparisons that can never hold,
 * keeps that are meant as max(), and what is no tuple read as one. A definition may be written out
 * many times, and a form in it is refused only if it is wrong in all of them. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/suggest.h"
#include "lang/resolve/resolver.h"
#include "model/kinds.h"

enum { MAX_TEXTS_LISTED = 6 };

/* The search for slips of spelling takes this many steps at most, and is otherwise left out. */
#define MAX_SPELLING_STEPS 1e7

struct checker {
    const struct resolver *resolver;
    const struct kinds *kinds;
    struct fault *fault;
};

/* An operand of a check. */
struct side {
    const struct syntax *syntax;
    const struct node *node;
    const struct kinds *kinds;
};

void dice_defer_check(struct resolver *resolver, struct check check) {
    if (!check.subject_node || !check.value_node)
        return;
    resolver->checks = dice_reserve(resolver->checks, resolver->check_count + 1, sizeof check);
    resolver->checks[resolver->check_count++] = check;
}

static const char *kind_name(const struct kinds *kinds) {
    return dice_can_be_tuple(kinds->whole)    ? "a tuple"
           : dice_can_be_number(kinds->whole) ? "a number"
                                              : "text";
}

static void offer_call(struct advice *advice, struct wording wording, const char *function,
                       const struct syntax *argument) {
    dice_offer(advice, wording, argument->span, "%s(%.*s)", function, SPAN(argument->span));
}

/* For dice_free(). */
static char *lower_copy(const char *text) {
    char *copy = dice_copy_string(text);
    for (char *at = copy; *at; at++)
        *at = (char)lower_case(*at);
    return copy;
}

/* The text in the set that is nearest to `typed`, if any is near; or NULL. */
static const char *nearest_text(const struct model *model, struct kind_set set, const char *typed) {
    struct suggestion suggestion = {.typed = typed, .length = strlen(typed)};
    const char *nearest = NULL;
    for (size_t i = 0; i < model->text_count; i++) {
        if (!dice_can_be_text(set, i))
            continue;
        const size_t distance = nearest ? suggestion.distance : SIZE_MAX;
        char *word = lower_copy(model->texts[i]);
        dice_consider(&suggestion, word);
        nearest = suggestion.best && suggestion.distance < distance ? model->texts[i] : nearest;
        dice_free(word);
    }
    return nearest;
}

static void list_kinds(struct text *out, const struct model *model, struct kind_set set) {
    size_t listed = 0;
    if (dice_can_be_number(set))
        dice_text_printf(out, "%sa number", listed++ ? " or " : "");
    if (dice_can_be_tuple(set))
        dice_text_printf(out, "%sa tuple", listed++ ? " or " : "");
    for (size_t i = 0; i < model->text_count; i++)
        if (dice_can_be_text(set, i) && listed++ < MAX_TEXTS_LISTED)
            dice_text_printf(out, "%s\"%.40s\"", listed > 1 ? " or " : "", model->texts[i]);
    text_put(out, listed > MAX_TEXTS_LISTED ? " or another text" : "");
}

/* Where a text in the set is written: in `place` if it is there, or else anywhere; or NULL. */
static const struct written_text *find_text(const struct resolver *resolver, struct kind_set set,
                                            struct span place) {
    const struct written_text *found = NULL;
    for (size_t i = 0; i < resolver->text_count; i++) {
        const struct written_text *text = &resolver->texts[i];
        if (dice_can_be_text(set, to_size(text->node->number)) &&
            (!found || (uintptr_t)text->span.start - (uintptr_t)place.start < span_length(place)))
            found = text;
    }
    return found;
}

/* Whether the place is in a file's definition with arguments, which other rolls may use too. */
static bool is_shared(const struct names *names, const char *at) {
    const struct script *file = names->scope->script;
    return file && dice_source_holds(file->source, at) &&
           dice_script_statement(file, at)->parameters.count > 0;
}

/* A text that is not rolled is a setting, as in `def mode = "easy"`, and a shared definition may
 * provide for texts that this roll lacks. Those are refused only for what looks like a slip. */
static void refuse_text(const struct checker *checker, const struct written_text *text,
                        struct kind_set others, bool lenient) {
    const struct model *model = checker->resolver->model;
    const char *nearest = nearest_text(model, others, text->text);
    if (lenient && (!nearest || has_digit(span_of(text->text))))
        return;
    struct text list = {0};
    list_kinds(&list, model, others);
    struct advice *advice = COMPLAIN(checker, text->span.start,
                                     "\"%.60s\" never occurs here; what it is compared with is %s",
                                     text->text, dice_text_string(&list));
    dice_text_free(&list);
    const struct span inside = inside_brackets(text->span);
    if (nearest)
        dice_offer(advice, WRITE(""), text->span, "\"%s\"", nearest);
    else if (strspn(inside.start, "-.0123456789") == span_length(inside))
        dice_offer(advice, WRITE(" for the number"), text->span, "%.*s", SPAN(inside));
}

/* The first part in which two tuples cannot agree; or the wholes. */
static void find_difference(struct kind_set *sets, struct side a, struct side b) {
    sets[0] = a.kinds->whole;
    sets[1] = b.kinds->whole;
    for (size_t i = 0; i < TRACKED_PARTS && dice_sets_meet(sets[0], sets[1]); i++) {
        sets[0] = dice_part_kinds(a.kinds, i);
        sets[1] = dice_part_kinds(b.kinds, i);
    }
}

static void offer_parts(struct advice *advice, const struct syntax *cards) {
    offer_call(advice, WRITE(" for their ranks"), "ranks", cards);
    offer_call(advice, WRITE(" for their suits"), "suits", cards);
}

/* `tuple` and `number` are in either order in the roll. */
static void offer_meeting(struct advice *advice, struct side tuple, struct side number) {
    const struct span span = number.syntax->span;
    if (tuple.kinds->dealt && tuple.kinds->length == 2)
        offer_parts(advice, tuple.syntax);
    else if (number.kinds->summed)
        offer_call(advice, WRITE(" to compare its values, and not their sum"), "sorted",
                   number.syntax);
    else if (tuple.kinds->length <= 1)
        dice_offer(advice, WRITE(" for a tuple of one part"), span,
                   number.syntax->bracketed ? "%.*s," : "(%.*s,)", SPAN(span));
    else if (tuple.kinds->length == 2)
        offer_call(advice, WRITE(" for the first part"), "ranks", tuple.syntax);
}

static void refuse_kinds(const struct checker *checker, const struct check *check,
                         struct side subject, struct side value) {
    const struct resolver *resolver = checker->resolver;
    struct kind_set sets[2];
    find_difference(sets, subject, value);
    /* What is sought is the side that stays the same, or else the last. */
    const bool swapped =
        check->kind == CHECK_EQUALITY && value.kinds->rolled && !subject.kinds->rolled;
    const struct side sought = swapped ? subject : value;
    const struct side among = swapped ? value : subject;
    const bool lenient =
        !among.kinds->rolled || is_shared(resolver->names, value.syntax->span.start);
    if (lenient &&
        (double)resolver->check_count * (double)resolver->text_count > MAX_SPELLING_STEPS)
        return;
    const struct written_text *text = find_text(resolver, sets[!swapped], sought.syntax->span);
    if (text) {
        refuse_text(checker, text, sets[swapped], lenient);
        return;
    }
    const bool in_parts = dice_sets_meet(subject.kinds->whole, value.kinds->whole);
    struct advice *advice =
        in_parts
            ? COMPLAIN(checker, sought.syntax->span.start,
                       "these tuples are never equal, as their parts differ in kind")
            : COMPLAIN(checker, sought.syntax->span.start,
                       "this is %s, and %s %s, so the two are never equal", kind_name(sought.kinds),
                       check->kind == CHECK_EQUALITY ? "the other side is" : "each value tested is",
                       kind_name(among.kinds));
    if (in_parts) {
        if (among.syntax->kind == SYNTAX_CALL && among.syntax->count == 1)
            offer_parts(advice, among.syntax->children[0]);
    } else if (dice_can_be_tuple(among.kinds->whole)) {
        offer_meeting(advice, among, sought);
    } else if (dice_can_be_tuple(sought.kinds->whole)) {
        if (check->kind == CHECK_EQUALITY)
            offer_meeting(advice, sought, among);
    } else {
        dice_offer(advice, WRITE(" for the text"), sought.syntax->span, "\"%.*s\"",
                   SPAN(sought.syntax->span));
    }
}

static int rank_of(const struct node *literal) {
    return literal->kind == NODE_TUPLE ? 2 : literal->kind == NODE_TEXT;
}

static void get_literal(mpq_t number, const struct node *literal) {
    const struct node *digits = literal->kind == NODE_NEGATE ? literal->operands[0] : literal;
    mpq_set_ui(number, 0, 1);
    if (digits->kind == NODE_FRACTION)
        mpq_set(number, digits->fraction);
    else
        set_i64(mpq_numref(number), digits->number);
    if (digits != literal)
        mpq_neg(number, number);
}

/* As dice_value_order() has them. */
static int literal_order(const struct node *a, const struct node *b) {
    int order = rank_of(a) - rank_of(b);
    if (order == 0 && a->kind == NODE_TUPLE) {
        for (size_t i = 0; order == 0 && i < min_size(a->count, b->count); i++)
            order = literal_order(a->operands[i], b->operands[i]);
        return order ? order : (a->count > b->count) - (a->count < b->count);
    }
    if (order != 0)
        return order;
    mpq_t left, right;
    mpq_inits(left, right, NULL);
    get_literal(left, a);
    get_literal(right, b);
    order = mpq_cmp(left, right);
    mpq_clears(left, right, NULL);
    return order;
}

static int by_descending_value(const void *a, const void *b) {
    return literal_order(((const struct side *)b)->node, ((const struct side *)a)->node);
}

static void check_order(const struct checker *checker, struct side tuple) {
    const size_t count = tuple.node->count;
    struct side *parts = dice_alloc(count, sizeof *parts);
    bool descends = true;
    for (size_t i = 0; i < count; i++) {
        parts[i] = (struct side){tuple.syntax->children[i], tuple.node->operands[i], NULL};
        descends &= i == 0 || by_descending_value(&parts[i - 1], &parts[i]) <= 0;
    }
    if (!descends) {
        qsort(parts, count, sizeof *parts, by_descending_value);
        struct text text = {0};
        for (size_t i = 0; i < count; i++)
            dice_text_printf(&text, "%s%.*s", i ? ", " : "", SPAN(parts[i].syntax->span));
        dice_offer(COMPLAIN(checker, tuple.syntax->span.start,
                            "sorted() puts the highest first, so it never gives this order"),
                   WRITE(""), tuple.syntax->span, "(%s)", dice_text_string(&text));
        dice_text_free(&text);
    }
    dice_free(parts);
}

/* A tuple that is written out, against one that is rolled. */
static void check_tuple(const struct checker *checker, struct side written, struct side other) {
    if (written.node->kind != NODE_TUPLE || written.syntax->kind != SYNTAX_TUPLE ||
        !other.kinds->rolled || !dice_can_be_tuple(other.kinds->whole))
        return;
    if (other.kinds->length > 0 && other.kinds->length != written.kinds->length &&
        !is_shared(checker->resolver->names, written.syntax->span.start))
        COMPLAIN(checker, written.syntax->span.start,
                 "this tuple has a length of %d and the other of %d, so they are never equal; give "
                 "them as many parts",
                 (int)written.kinds->length, (int)other.kinds->length);
    else if (!other.kinds->unsorted && dice_is_constant(written.syntax))
        check_order(checker, written);
}

static bool is_sum_of_tuples(const struct kinds *kinds) {
    return kinds->summed && dice_can_be_tuple(kinds->whole);
}

static void check_hands(const struct checker *checker, const struct syntax *whole, struct side a,
                        struct side b) {
    if (!is_sum_of_tuples(a.kinds) || !is_sum_of_tuples(b.kinds) ||
        !(a.kinds->dealt || b.kinds->dealt))
        return;
    dice_offer(COMPLAIN(checker, b.syntax->link.at,
                        "this would compare the sums of two hands, and not their cards"),
               WRITE(""), whole->span, "sorted(%.*s) %s sorted(%.*s)", SPAN(a.syntax->span),
               dice_operation_text(b.syntax->link.op), SPAN(b.syntax->span));
}

/* highest(d20, d20) keeps d20 of one die. */
static void check_keep(const struct checker *checker, const struct syntax *call, struct side throw,
                       struct side count) {
    const int32_t size = throw.kinds->size;
    const double most = dice_syntax_bounds(count.syntax).high;
    const bool is_lone_die = throw.syntax->kind == SYNTAX_DICE && !throw.syntax->dice.counted;
    const bool may_keep_all = count.syntax->has_dice && isfinite(most) && most > size;
    if (size <= 0 || !(count.kinds->rolled ? size == 1 || may_keep_all
                                           : is_lone_die && is_numeral(count.syntax) && most > 1))
        return;
    const bool highest = call->call.function->op == OP_MAX;
    struct advice *advice =
        COMPLAIN(checker, count.syntax->span.start,
                 "the second argument of %s() is how many to keep, and here there %s only %d",
                 call->call.function->name, size == 1 ? "is" : "are", (int)size);
    dice_offer(advice,
               highest ? WRITE(" for the higher of the two") : WRITE(" for the lower of the two"),
               call->call.name, highest ? "max" : "min");
    if (size > 1)
        dice_offer(advice, WRITE(" to keep that many"), call->span, "(%.*s)k%c(%.*s)",
                   SPAN(throw.syntax->span), highest ? 'h' : 'l', SPAN(count.syntax->span));
}

/* A throw of several tuples is their sum, which is seldom what its reader means. */
static bool has_places(const struct kinds *kinds) {
    return !kinds->summed && (dice_can_be_tuple(kinds->whole) || !dice_has_values(kinds));
}

static void check_index(const struct checker *checker, const struct syntax *whole,
                        struct side subject, struct side index) {
    if (has_places(subject.kinds))
        return;
    struct advice *advice = COMPLAIN(
        checker, index.syntax->link.at,
        "only a tuple has places; a throw has no order, but nth(r, k) is its k-th highest");
    if (index.node->kind == NODE_NUMBER && index.node->number == 0)
        dice_offer(advice, WRITE(", as ranks start at 1"), whole->span, "nth(%.*s, 1)",
                   SPAN(subject.syntax->span));
    else
        dice_offer(advice, WRITE(""), whole->span, "nth(%.*s, %.*s)", SPAN(subject.syntax->span),
                   SPAN(index.syntax->span));
}

static void check_ordered(const struct checker *checker, const struct syntax *call,
                          struct side subject) {
    if (has_places(subject.kinds))
        return;
    struct advice *advice =
        COMPLAIN(checker, subject.syntax->span.start,
                 "%s() needs a tuple, such as sequence(9, d6) or (1, 2); a throw has no order",
                 call->call.function->name);
    offer_call(advice, WRITE(" for a new random order, unrelated to any that it had"), "shuffle",
               subject.syntax);
    offer_call(advice, WRITE(" for the highest first"), "sorted", subject.syntax);
}

static void check_unordered(const struct checker *checker, const struct syntax *reader,
                            struct side subject) {
    if (subject.node->kind != NODE_UNORDERED)
        return;
    const struct kinds *kinds = &checker->kinds[subject.node->operands[0]->id];
    if (dice_can_be_tuple(kinds->whole) || !dice_has_values(kinds))
        return;
    if (subject.syntax->kind == SYNTAX_LOCAL)
        COMPLAIN(checker, reader->span.start,
                 "this needs a throw, and '%.*s' is a single value, not a throw; {%.*s} is one",
                 SHORT_SPAN(subject.syntax->span), SHORT_SPAN(subject.syntax->span));
    else
        dice_refuse_plain(checker->fault, reader, subject.node->at, kind_name(kinds));
}

static void judge(const struct checker *checker, const struct check *check) {
    const struct kinds *whole = &checker->kinds[check->subject_node->id];
    const struct kinds parts = dice_unordered_kinds(whole);
    const struct side subject = {check->subject, check->subject_node,
                                 check->kind == CHECK_PARTS ? &parts : whole};
    const struct side value = {check->value, check->value_node,
                               &checker->kinds[check->value_node->id]};
    if (check->kind == CHECK_KEEP) {
        check_keep(checker, check->whole, subject, value);
    } else if (check->kind == CHECK_INDEX) {
        check_index(checker, check->whole, subject, value);
    } else if (check->kind == CHECK_TUPLE) {
        check_ordered(checker, check->whole, subject);
    } else if (check->kind == CHECK_UNORDERED) {
        check_unordered(checker, check->whole, subject);
    } else if (!dice_kinds_meet(subject.kinds, value.kinds)) {
        refuse_kinds(checker, check, subject, value);
    } else {
        check_tuple(checker, value, subject);
        check_tuple(checker, subject, value);
        if (check->kind == CHECK_EQUALITY)
            check_hands(checker, check->whole, subject, value);
    }
}

static int by_place(const void *a, const void *b) {
    const uintptr_t left = (uintptr_t)((const struct check *)a)->value->span.start;
    const uintptr_t right = (uintptr_t)((const struct check *)b)->value->span.start;
    return (left > right) - (left < right);
}

/* Judges the copies of one form, and returns the first check after them. */
static const struct check *judge_copies(struct resolver *resolver, const struct kinds *kinds,
                                        const struct check *first) {
    const struct check *end = first;
    bool excused = false;
    for (; end < resolver->checks + resolver->check_count && end->value == first->value; end++) {
        struct fault fault = {0};
        if (!excused)
            judge(&(struct checker){resolver, kinds, &fault}, end);
        excused = fault.status == DICE_OK;
        dice_advice_free(&fault.advice);
    }
    if (!excused)
        judge(&(struct checker){resolver, kinds, resolver->fault}, first);
    return end;
}

static void judge_all(struct resolver *resolver, const struct kinds *kinds) {
    qsort(resolver->checks, resolver->check_count, sizeof *resolver->checks, by_place);
    const struct check *end = resolver->checks + resolver->check_count;
    for (const struct check *check = resolver->checks;
         check < end && resolver->fault->status == DICE_OK;)
        check = judge_copies(resolver, kinds, check);
}

bool dice_run_checks(struct resolver *resolver) {
    if (resolver->check_count == 0 && resolver->model->slot_count == 0)
        return true;
    struct kinds *kinds = dice_kinds_of(resolver->model);
    dice_mark_numeric_names(resolver->model, kinds);
    if (resolver->check_count > 0)
        judge_all(resolver, kinds);
    dice_free(kinds);
    return resolver->fault->status == DICE_OK;
}
