/* JSON: the hot loops. */
#include "psprocess/format/json/parts.h"

static void write_facts(struct json_writer *json, const struct loop_facts *facts)
{
        if (facts->vector_bits == VECTOR_SCALABLE)
                json_null(json, "vector_bits");
        else
                json_unsigned(json, "vector_bits", facts->vector_bits);
        json_signed(json, "longest_stride", facts->longest_stride);
        json_open_object(json, "counts");
        for (size_t trait = 0; trait < TRAIT_COUNT; trait++)
                if (loop_trait_words[trait])
                        json_unsigned(json, loop_trait_words[trait], facts->counts[trait]);
        json_close_object(json);
}

static void write_limit(struct json_writer *json, const struct loop_limit *limit)
{
        if (!limit->kind)
                return json_null(json, "limit");
        json_open_object(json, "limit");
        json_string(json, "kind", limit->kind);
        json_string(json, "clause", limit->clause);
        json_string(json, "evidence", limit->evidence);
        json_string(json, "advice", limit->advice);
        json_close_object(json);
}

void json_report_loops(const struct json_report *out)
{
        const struct report *report = out->report;
        struct json_writer *json = out->json;

        json_objects(json, "hot_loops", section, &report->loop_sections) {
                const struct hot_loop *loop =
                        &report->loops.found.items[section - report->loop_sections.items];

                json_string(json, "label", loop->label);
                json_report_function(out, loop->function);
                json_report_weights(out, loop->weights);
                json_unsigned(json, "line", loop->line);
                json_string(json, "width", loop->width);
                write_facts(json, &loop->facts);
                json_string(json, "built_with", loop->build.summary);
                json_bool(json, "for_narrower_cpu", loop->is_for_narrower_cpu);
                write_limit(json, &loop->limit);
                json_report_section(out, "section", section);
                json_report_source(out, "source", &loop->source);
        }
}
