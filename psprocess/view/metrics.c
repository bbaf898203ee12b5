/* Reading and evaluating the formulas of derived metrics. */
#include "psprocess/view/metrics.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "psprof/number.h"
#include "psprof/text.h"
#include "psprof/xml_read.h"

static const struct operator_rule {
        const char *name;
        enum metric_operation operation;
        size_t min_operands;
        size_t max_operands;
        const char *wanted;
} operator_rules[] = {
        {"plus", OP_PLUS, 1, SIZE_MAX, "one operand or more"},
        {"minus", OP_MINUS, 1, 2, "one operand or two"},
        {"times", OP_TIMES, 1, SIZE_MAX, "one operand or more"},
        {"divide", OP_DIVIDE, 2, 2, "two operands"},
        {"abs", OP_ABS, 1, 1, "one operand"},
};

/* An operator, apply or metric element that is being read. */
struct open_operation {
        const struct operator_rule *rule; /* NULL in the last two, unless an operator came first */
        size_t operand_count;
        const struct operator_rule *postfix; /* the latest child, if it followed its operands */
};

struct metrics_parser {
        struct names *names;
        metric_vec *metrics;
        struct metric metric;
        VEC(struct open_operation) open;
};

static const struct operator_rule *rule_named(const char *name)
{
        for (size_t i = 0; i < ARRAY_COUNT(operator_rules); i++)
                if (strcmp(name, operator_rules[i].name) == 0)
                        return &operator_rules[i];
        return NULL;
}

static bool is_operation(const char *name)
{
        return rule_named(name) || strcmp(name, "apply") == 0;
}

static struct open_operation *innermost(const struct metrics_parser *parser)
{
        return &parser->open.items[parser->open.count - 1];
}

static bool lacks_operator(struct error *err)
{
        return error_set(err, "<apply> must begin with an empty operator, such as <divide/>, or "
                              "operands be followed by one");
}

static bool add_step(struct metrics_parser *parser, struct step step)
{
        innermost(parser)->operand_count++;
        innermost(parser)->postfix = NULL;
        *vec_push(&parser->metric.steps) = step;
        return true;
}

static bool add_operator(struct metrics_parser *parser, const struct operator_rule *rule,
                         size_t operand_count, struct error *err)
{
        if (operand_count < rule->min_operands || operand_count > rule->max_operands)
                return error_set(err, "<%s> takes %s, not %zu", rule->name, rule->wanted,
                                 operand_count);
        return add_step(parser, (struct step){rule->operation, operand_count});
}

/* As in reverse Polish notation, it takes the last two operands, or the only one. */
static bool add_postfix(struct metrics_parser *parser, const struct operator_rule *rule,
                        struct error *err)
{
        struct open_operation *parent = innermost(parser);
        size_t taken = MIN(parent->operand_count, MIN(rule->max_operands, 2));

        parent->operand_count -= taken;
        if (!add_operator(parser, rule, taken, err))
                return false;
        parent->postfix = rule;
        return true;
}

/* Leaves one value of an element without an operator. A closing sum or product takes all. */
static bool reduce(struct metrics_parser *parser, struct open_operation closed, struct error *err)
{
        if (closed.operand_count == 1)
                return true;
        if (!closed.postfix || closed.postfix->max_operands != SIZE_MAX)
                return lacks_operator(err);
        *vec_push(&parser->metric.steps) =
                (struct step){closed.postfix->operation, closed.operand_count};
        return true;
}

static bool close_operation(struct metrics_parser *parser, struct error *err)
{
        struct open_operation closed = parser->open.items[--parser->open.count];
        struct open_operation *parent = innermost(parser);

        if (!closed.rule) {
                parent->operand_count++;
                parent->postfix = NULL;
                return reduce(parser, closed, err);
        }
        if (closed.operand_count > 0)
                return add_operator(parser, closed.rule, closed.operand_count, err);
        if (parent->rule || parent->operand_count > 0 || parser->open.count == 1)
                return add_postfix(parser, closed.rule, err);
        parent->rule = closed.rule;
        return true;
}

static bool close_number(struct metrics_parser *parser, const char *text, struct error *err)
{
        bool negative = text[0] == '-';
        uint64_t whole;
        double number;

        if (!number_parse_real(text + negative, &number, err)) {
                if (!number_parse_count(text + negative, &whole, ERROR_IGNORED))
                        return error_set(err, "'%s' is not a number such as 2.5 or 1e6", text);
                number = (double)whole;
        }
        return add_step(parser, (struct step){OP_NUMBER, .number = negative ? -number : number});
}

static bool close_metric(struct metrics_parser *parser, struct error *err)
{
        struct metric *metric = &parser->metric;
        struct metric *place = NULL;

        if (!metric->name || !metric->name[0] || metric->steps.count == 0)
                return error_set(err, "a metric needs a name and an expression");
        if (!reduce(parser, parser->open.items[--parser->open.count], err))
                return false;
        if (!metric->description || !metric->description[0])
                metric->description = metric->name;
        vec_each(known, parser->metrics)
                if (known->name == metric->name)
                        place = known;
        if (!place)
                place = vec_push(parser->metrics);
        vec_deinit(&place->steps);
        *place = *metric;
        *metric = (struct metric){0};
        return true;
}

static bool open_element(void *context, const struct xml_tag *tag, struct error *err)
{
        struct metrics_parser *parser = context;

        (void)err;
        if (is_operation(tag->name) || strcmp(tag->name, "metric") == 0)
                vec_push(&parser->open)->rule = rule_named(tag->name);
        return true;
}

static bool close_element(void *context, const char *name, const char *text, struct error *err)
{
        struct metrics_parser *parser = context;

        if (is_operation(name))
                return close_operation(parser, err);
        if (strcmp(name, "cn") == 0)
                return close_number(parser, text, err);
        if (strcmp(name, "ci") == 0)
                return add_step(parser, (struct step){OP_VARIABLE, .variable = names_intern(
                                                                           parser->names, text)});
        if (strcmp(name, "metric") == 0)
                return close_metric(parser, err);
        if (strcmp(name, "name") == 0)
                parser->metric.name = names_intern(parser->names, text);
        else if (strcmp(name, "description") == 0 && !parser->metric.description)
                parser->metric.description = names_intern(parser->names, text);
        return true;
}

bool metrics_read(int fd, struct names *names, metric_vec *metrics, struct error *err)
{
        struct metrics_parser parser = {.names = names, .metrics = metrics};
        const struct xml_handler handler = {open_element, close_element, &parser};
        bool done = xml_read(fd, XML_SCHEMA_METRICS, &handler, err);

        vec_deinit(&parser.metric.steps);
        vec_deinit(&parser.open);
        return done;
}

void metrics_deinit(metric_vec *metrics)
{
        vec_each(metric, metrics)
                vec_deinit(&metric->steps);
        vec_deinit(metrics);
}

static double apply(const struct step *step, const double *operands)
{
        double result = operands[0];

        switch (step->operation) {
        case OP_MINUS:
                return step->operand_count == 1 ? -result : result - operands[1];
        case OP_DIVIDE:
                return operands[1] == 0 ? NAN : result / operands[1];
        case OP_ABS:
                return fabs(result);
        default:
                for (size_t i = 1; i < step->operand_count; i++)
                        result = step->operation == OP_PLUS ? result + operands[i]
                                                            : result * operands[i];
                return result;
        }
}

double metric_evaluate(const struct metric *metric, metric_lookup *lookup, const void *context)
{
        AUTO_FREE double *stack = alloc_zeroed(metric->steps.count, sizeof(*stack));
        size_t depth = 0;

        vec_each(step, &metric->steps) {
                depth -= step->operand_count;
                stack[depth] = step->operation == OP_NUMBER     ? step->number
                               : step->operation == OP_VARIABLE ? lookup(context, step->variable)
                                                                : apply(step, stack + depth);
                depth++;
        }
        /* Adding zero turns -0 into 0. */
        return isfinite(stack[0]) ? stack[0] + 0.0 : NAN;
}
